// The frames that a Throwable remembers.
#pragma once

#include "runtime/thread.h"

namespace carafe {

// Sets `backtrace` and `depth` from the current stack, without the frames that fill it in or construct the throwable.
// Runs no Java code, and leaves the trace empty if there is no memory for it. Any pending exception stays as it is.
void fill_in_stack_trace(Thread& thread, Handle<Throwable> throwable);

// Prints the throwable and its causes on standard error without running Java code, for failures during start-up.
void print_throwable(Ref<Throwable> throwable);

}  // namespace carafe
