// The lock bits of an object's header, and the side table of those who sleep on it. Nothing here reaches a safepoint.
#pragma once

#include "runtime/continuations.h"

namespace carafe {

// A thread's place in a queue. A platform thread has it on its stack; an unmounted one takes it along with its frames.
struct MonitorWaiter {
  Handle<Object> monitor;
  Thread* thread = nullptr;  // Null for an unmounted virtual thread.
  Handle<VirtualThread> unmounted;
  bool is_in_wait = false;  // In Object.wait(), until it has the monitor again.
  bool has_stopped_waiting = false;
  bool was_notified = false;
  std::atomic<bool> is_queued = false;
  MonitorWaiter* next = nullptr;
};

inline bool try_lock(Ref<Object> object) {
  std::atomic_ref bits(object->header);
  return (bits.load(std::memory_order_relaxed) & header::locked) == 0 &&
         (bits.fetch_or(header::locked) & header::locked) == 0;
}
bool spin_for_lock(Ref<Object> object);
// For a virtual thread that can leave its carrier to others instead, one of which may well be the owner.
bool spin_briefly_for_lock(Ref<Object> object);
void unlock(Ref<Object> object);

// Until an unlock takes the waiter out and wakes it. Does nothing if the object is no longer locked.
void enqueue_for_entry(MonitorWaiter& waiter);
// For one that has the lock at last, or that is about to queue anew. It may still be in the queue.
void leave_entry_queue(MonitorWaiter& waiter);

void enqueue_for_notification(MonitorWaiter& waiter);
// Does nothing if the waiter was notified, and so is queued for entry or woken already.
void stop_waiting(MonitorWaiter& waiter);
void notify_waiters(Ref<Object> object, bool all);

// Hands the thread to the class library's thread that schedules such ones again. In runtime/monitors_unmounted.cpp.
void list_for_unblocking(Ref<VirtualThread> thread);

}  // namespace carafe
