#include "execution/reserved_stack.h"

#include <algorithm>
#include <mutex>

#include "execution/generated_code.h"
#include "execution/parked_frames.h"
#include "execution/stack_walk.h"

namespace carafe {
namespace {

// Out of what is kept below the limit for the VM and native code.
constexpr size_t loan_size = 16 * kib;

struct Loan {
  os::StackBounds stack;
  FrameRecord replaced;
};

// Other threads walk the borrower's frames too.
std::mutex mutex;
std::vector<Loan> loans;
[[gnu::tls_model("initial-exec")]] thread_local const FrameRecord* section_caller = nullptr;

auto loan_on_stack_of(const void* address) {
  auto place = reinterpret_cast<uintptr_t>(address);
  auto found =
      std::ranges::find_if(loans, [&](const Loan& loan) { return place >= loan.stack.low && place < loan.stack.high; });
  CHECK(found != loans.end());
  return found;
}

// The next poll puts it in place.
void set_stack_limit(Thread& thread, uintptr_t limit) {
  thread.stack_limit = limit;
  thread.poll_limit = Thread::poll_requested;
}

FrameRecord* oldest_critical_frame(const Thread& thread) {
  FrameRecord* found = nullptr;
  uint32_t lock_top = thread.locks.top;
  for (FrameWalker walker{thread}; !walker.is_done(); walker.advance()) {
    visit_activations(walker.frame(), lock_top, [&](const JavaFrame& frame) {
      if (frame.method->has_hint(hint_reserved_stack_access)) found = walker.frame().fp;
      return true;
    });
  }
  return found;
}

// Gives the replaced return address.
const uint8_t* end_loan(Thread& thread) {
  std::scoped_lock lock(mutex);
  auto loan = loan_on_stack_of(std::exchange(section_caller, nullptr));
  const uint8_t* address = loan->replaced.return_address;
  loans.erase(loan);
  set_stack_limit(thread, thread.stack_limit + loan_size);
  return address;
}

}  // namespace

bool lend_reserved_stack(Thread& thread) {
  if (has_borrowed_stack() || thread.stack_limit - thread.stack.low < 2 * loan_size) return false;
  restore_all_older_frames(thread);
  FrameRecord* critical = oldest_critical_frame(thread);
  if (!critical) return false;
  std::scoped_lock lock(mutex);
  loans.push_back({.stack = thread.stack, .replaced = *critical});
  section_caller = critical->caller;
  critical->return_address = static_cast<const uint8_t*>(routines.after_reserved_stack);
  set_stack_limit(thread, thread.stack_limit - loan_size);
  return true;
}

bool has_borrowed_stack() { return section_caller != nullptr; }

Thrown raise_delayed_overflow(Thread& thread) {
  static_cast<FrameRecord*>(thread.exit_frame)->return_address = end_loan(thread);
  return thread.raise_stack_overflow();
}

void end_loan_if_left(Thread& thread, const Frame& frame) {
  if (frame.fp != section_caller) return;
  const uint8_t* address = end_loan(thread);
  // Unwinding may collect, and so walk the frames that it has passed.
  auto* record = static_cast<FrameRecord*>(thread.exit_frame);
  while (record->caller != frame.fp) record = record->caller;
  record->return_address = address;
}

const uint8_t* replaced_return_address(const FrameRecord* record) {
  std::scoped_lock lock(mutex);
  return loan_on_stack_of(record)->replaced.return_address;
}

}  // namespace carafe
