#include "execution/jit/records.h"

#include "execution/method_state.h"

namespace carafe::jit {
namespace {

// Once so many of a method's sites have trapped for one reason, all of them count as having done so.
constexpr int sites_per_reason = 8;

}  // namespace

Entry* MethodRecord::find_loop(uint32_t bci, uint32_t lock_count) {
  auto found = std::ranges::find_if(
      loops, [&](const Entry& loop) { return std::cmp_equal(loop.osr_bci, bci) && loop.lock_count == lock_count; });
  return found == loops.end() ? nullptr : &*found;
}

Entry& MethodRecord::add_loop(uint32_t bci, uint32_t lock_count) {
  loops.push_front({.record = *this, .osr_bci = static_cast<int32_t>(bci), .lock_count = lock_count});
  return loops.front();
}

bool MethodRecord::has_trapped(uint32_t bci, compiler::Reason reason) const {
  int sites = 0;
  for (const TrapSite& site : traps) {
    if (site.reason == reason && (site.bci == bci || ++sites == sites_per_reason)) return true;
  }
  return false;
}

uint32_t MethodRecord::note_trap(uint32_t bci, compiler::Reason reason, uint32_t next_compile_id) {
  for (const TrapSite& site : traps) {
    if (site.bci == bci && site.reason == reason) return site.first_known_to;
  }
  traps.push_back({bci, reason, next_compile_id});
  return next_compile_id;
}

std::mutex& records_mutex() {
  static std::mutex mutex;
  return mutex;
}

MethodRecord& record_of(Method& method) {
  if (!find_record(method))
    store_release(state_of(method).jit_record, method.holder->lifetime->make<MethodRecord>(method));
  return *find_record(method);
}

MethodRecord* find_record(const Method& method) {
  const MethodState* state = load_acquire(method.state);
  return state ? static_cast<MethodRecord*>(load_acquire(state->jit_record)) : nullptr;
}

}  // namespace carafe::jit
