// The places in compiled code at which a continuation has ever been parked. Their stack maps are kept decoded, for the
// next time. Nobody counts the parked frames, so such code is not freed before one of its classes is.
#pragma once

#include <vector>

#include "base/function_ref.h"
#include "execution/frame.h"

namespace carafe {

struct ParkedSite {
  const uint8_t* pc;
  const CodeBlob* code;
  std::vector<int32_t> stack_roots;  // In words from the frame pointer.
  uint32_t register_roots;
  std::vector<const Class*> unloadable;  // What the frame must keep loaded.
};

// In front of the table of all, and read without its lock.
inline std::atomic<const ParkedSite*>& recent_parked_site_slot(const uint8_t* pc) {
  constexpr int bits = 11;
  static std::atomic<const ParkedSite*> recent[1 << bits];
  return recent[(reinterpret_cast<uintptr_t>(pc) * 0x9e3779b97f4a7c15ULL) >> (64 - bits)];
}

// For any return address. It may be null even if there is such a site.
inline const ParkedSite* recent_parked_site(const uint8_t* pc) {
  const ParkedSite* site = recent_parked_site_slot(pc).load(std::memory_order_acquire);
  return site && site->pc == pc ? site : nullptr;
}

// For a compiled frame. Good until the next safepoint.
const ParkedSite& parked_site_of(const Frame& frame);

// These two are for a pause.
void for_each_parked_pc(FunctionRef<void(const void* pc)> visit);
void forget_parked_sites_of_condemned_code();

}  // namespace carafe
