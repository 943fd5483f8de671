// java.lang.LiveStackFrame: a walked frame's locals, operands and monitors.
#pragma once

#include "runtime/thread.h"

namespace carafe {

// Of the current thread's frame that Engine::walk_frames visits after `depth` others. A value that compiled code no
// longer needs is zero, and an object that it has not allocated is null.
Result<void> fill_live_frame(Thread& thread, size_t depth, Handle<Object> info);

}  // namespace carafe
