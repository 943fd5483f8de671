// Virtual threads that leave their carriers to enter a monitor or to wait on one, with Change::monitors_unmount.
#pragma once

#include "runtime/continuations.h"

namespace carafe {

// Each returns false, having done nothing, if the thread must block on its stack. Otherwise the caller returns at once.
bool unmount_to_enter(Thread& thread, Handle<Object> object);
bool unmount_to_wait(Thread& thread, Handle<Object> object, int64_t millis);

// Finishes either, once the frames and the thread's `waiter` are back. It may unmount them again.
Result<void> resume_at_monitor(Thread& thread);

// Sleeps until some threads may try for their monitors again. They are linked by `next_listed`.
Ref<VirtualThread> take_threads_to_unblock(Thread& thread);

}  // namespace carafe
