// Monitors. An object's header says whether it is locked, and the owner's lock stack says by whom, so a monitor takes
// no memory and is never inflated: a side table holds only the threads that sleep on it.
//
// Generated code takes the fast paths itself, and leaves every other case to these functions:
//   enter, if there is room: set `locked` atomically and push the reference; or, if it was set and the top entry is the
//     same object, push the reference with `reentered`.
//   exit, if the top entry is the object: pop it if it has `reentered`; or else clear `locked`, provided that
//     `parked` is not set, and pop it. That takes an atomic instruction only if the object's class has been contended:
//     see object/contended_classes.h.
#pragma once

#include "runtime/thread.h"

namespace carafe {

void create_lock_stack(Thread& thread);
void destroy_lock_stack(Thread& thread);

void enter_monitor(Thread& thread, Handle<Object> object);
// For the slow path of a monitorenter, or of a synchronized method: it may return with the caller's frames unmounted.
void enter_monitor_or_unmount(Thread& thread, Handle<Object> object);
// Sleeps until it has locked the object, and leaves the lock stack to the caller.
void block_on_monitor(Thread& thread, Handle<Object> object);
// For a monitor that is locked already.
void push_lock_entry(Thread& thread, uint64_t entry);
// `first_lock` is what `locks.top` was when the frame began: a frame cannot release its callers' monitors.
Result<void> exit_monitor(Thread& thread, Handle<Object> object, uint32_t first_lock = 0);

// For an interpreted frame that returns or throws. Releases its monitors; if they were not just the one of a
// synchronized method, an IllegalMonitorStateException replaces the outcome.
Result<void> release_frame_monitors(Thread& thread, uint32_t first_lock, bool is_synchronized);

void enter_monitor_for_jni(Thread& thread, Handle<Object> object);
Result<void> exit_monitor_for_jni(Thread& thread, Handle<Object> object);
void release_jni_monitors(Thread& thread);

// `thread` is the current one, or the world is stopped.
bool owns_monitor(const Thread& thread, Ref<Object> object);

Result<void> wait_on_monitor(Thread& thread, Handle<Object> object, int64_t millis);
// Its last step, once the thread has the monitor again.
Result<void> end_wait(Thread& thread, Handle<Object> object, bool was_notified);
Result<void> notify_monitor(Thread& thread, Handle<Object> object, bool all);

// Called in each pause that may have moved objects, after the roots are updated.
void rehash_monitor_queues();

class MonitorLock {
 public:
  MonitorLock(Thread& thread, Handle<Object> object) : thread_(thread), object_(object) {
    enter_monitor(thread, object);
  }
  MonitorLock(const MonitorLock&) = delete;
  ~MonitorLock() { CHECK(exit_monitor(thread_, object_).ok()); }

 private:
  Thread& thread_;
  Handle<Object> object_;
};

}  // namespace carafe
