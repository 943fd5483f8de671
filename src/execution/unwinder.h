// Leaving frames other than by returning: exceptions and deoptimisation. Each function says where the thread goes on,
// and the answer is good until the thread's next.
#pragma once

#include "execution/generated_code.h"
#include "runtime/thread.h"

namespace carafe {

// A copy that lasts until the thread makes the next.
inline const Continuation* continue_at(const Continuation& where) {
  [[gnu::tls_model("initial-exec")]] thread_local Continuation continuation;
  continuation = where;
  return &continuation;
}

// Passes over the frames, from the walker's on, that the pending exception means nothing to. Reaches no safepoint.
const Continuation* unwind(Thread& thread, FrameWalker walker);

// For the interpreted frame that called, whose operand stack is empty: goes to its handler for the pending exception,
// or else releases its monitors and unwinds.
const Continuation* catch_in_interpreter(Thread& thread);

// Replaces a compiled frame, and all that are newer, by interpreted ones. Reaches no safepoint.
const Continuation* deoptimize(Thread& thread, const Frame& frame);

}  // namespace carafe
