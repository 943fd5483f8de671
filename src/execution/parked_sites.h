// The places in compiled code at which a continuation has ever been parked. Their stack maps are kept decoded, for the
// next time. Nobody counts the parked frames, so such code is not freed before its class is.
#pragma once

#include <vector>

#include "execution/frame.h"

namespace carafe {

struct ParkedSite {
  const uint8_t* pc;
  std::vector<int32_t> stack_roots;  // In words from the frame pointer.
  uint32_t register_roots;
  std::vector<const Class*> unloadable;  // What the frame must keep loaded.
};

// For a compiled frame. Good until the next safepoint.
const ParkedSite& parked_site_of(const Frame& frame);

}  // namespace carafe
