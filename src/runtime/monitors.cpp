// The lock stack, and what a thread does that blocks or waits on its own stack.
#include "runtime/monitors.h"

#include "runtime/contention.h"
#include "runtime/events.h"
#include "runtime/monitor_queues.h"
#include "runtime/monitors_unmounted.h"
#include "runtime/threads.h"

namespace carafe {
namespace {

// Locks the thread's `blocker`. The waiter may be in the entry queue already.
void lock_blocker(Thread& thread, MonitorWaiter& waiter) {
  for (;; enqueue_for_entry(waiter)) {
    sleep_until(thread, os::forever, [&] { return !waiter.is_queued; });
    if (try_lock(thread.blocker) || spin_for_lock(thread.blocker)) break;
    expect_contention(thread, thread.blocker);
  }
  leave_entry_queue(waiter);
  thread.blocker = nullptr;
}

bool is_entry_for(uint64_t entry, Ref<Object> object) { return (entry & ~LockStack::reentered) == object.bits(); }

// Zero if there is none above `floor`.
uint32_t newest_entry_for(const LockStack& locks, Ref<Object> object, uint32_t floor = 0) {
  for (uint32_t index = locks.top; index > floor; index--) {
    if (is_entry_for(locks.entries[index], object)) return index;
  }
  return 0;
}

bool holds_through_jni(const Thread& thread, Ref<Object> object) {
  return std::find(thread.jni_locks.begin(), thread.jni_locks.end(), object.bits()) != thread.jni_locks.end();
}

// The oldest entry for the object, if any. It is the one that unlocks, unless JNI holds the monitor too.
uint64_t* oldest_entry_for(LockStack& locks, Ref<Object> object) {
  for (uint32_t index = 1; index <= locks.top; index++) {
    if (is_entry_for(locks.entries[index], object)) return &locks.entries[index];
  }
  return nullptr;
}

void remove_entry(LockStack& locks, uint32_t index) {
  uint64_t entry = locks.entries[index];
  std::copy(locks.entries + index + 1, locks.entries + locks.top + 1, locks.entries + index);
  locks.top--;
  if ((entry & LockStack::reentered) == 0) unlock(Ref<Object>::from_bits(entry));
}

void resize(LockStack& locks, uint32_t capacity) {
  locks.entries = static_cast<uint64_t*>(std::realloc(locks.entries, capacity * sizeof(uint64_t)));
  if (!locks.entries) fatal("out of native memory for {} held monitors", capacity);
  locks.entries[0] = 0;
  locks.limit = capacity - 1;
}

bool try_enter(Thread& thread, Ref<Object> object, bool (*spin)(Ref<Object>)) {
  uint64_t mark = 0;
  if (!try_lock(object)) {
    if (owns_monitor(thread, object)) {
      mark = LockStack::reentered;
    } else if (!spin(object)) {
      return false;
    }
  }
  push_lock_entry(thread, object.bits() | mark);
  return true;
}

void enter_slowly(Thread& thread, Handle<Object> object) {
  block_on_monitor(thread, object);
  push_lock_entry(thread, object.get().bits());
  if (observer) observer->monitor_used(thread, object, MonitorEvent::entered);
}

// Returns whether the thread was notified.
bool wait_on_stack(Thread& thread, Handle<Object> object, int64_t millis) {
  thread.blocker = object.get();
  thread.waited_count++;
  StatusChange status(thread, millis == 0 ? ThreadStatus::waiting : ThreadStatus::timed_waiting);
  MonitorWaiter waiter{.monitor = object, .thread = &thread};
  enqueue_for_notification(waiter);
  unlock(object.get());
  sleep_until(thread, millis == 0 ? os::forever : deadline_after_millis(millis),
              [&] { return !waiter.is_queued || is_interrupted(thread); });
  stop_waiting(waiter);
  StatusChange reentering(thread, ThreadStatus::blocked);
  lock_blocker(thread, waiter);
  return waiter.was_notified;
}

Result<void> check_owner(Thread& thread, Ref<Object> object) {
  if (owns_monitor(thread, object)) return {};
  return thread.raise<IllegalMonitorStateException>("current thread is not owner");
}

}  // namespace

void create_lock_stack(Thread& thread) { resize(thread.locks, 16); }

void destroy_lock_stack(Thread& thread) { std::free(thread.locks.entries); }

bool owns_monitor(const Thread& thread, Ref<Object> object) {
  // A waiting thread keeps its entries, but has given up the monitor.
  return thread.blocker != object && (newest_entry_for(thread.locks, object) != 0 || holds_through_jni(thread, object));
}

void push_lock_entry(Thread& thread, uint64_t entry) {
  LockStack& locks = thread.locks;
  if (locks.top == locks.limit) resize(locks, 2 * (locks.limit + 1));
  locks.entries[++locks.top] = entry;
}

void block_on_monitor(Thread& thread, Handle<Object> object) {
  thread.blocker = object.get();
  thread.blocked_count++;
  StatusChange status(thread, ThreadStatus::blocked);
  if (observer) observer->monitor_used(thread, object, MonitorEvent::blocking);
  MonitorWaiter waiter{.monitor = object, .thread = &thread};
  lock_blocker(thread, waiter);
}

void enter_monitor(Thread& thread, Handle<Object> object) {
  if (!try_enter(thread, object.get(), spin_for_lock)) enter_slowly(thread, object);
}

void enter_monitor_or_unmount(Thread& thread, Handle<Object> object) {
  if (!thread.continuation || !jdk_has(Change::monitors_unmount)) return enter_monitor(thread, object);
  if (!try_enter(thread, object.get(), spin_briefly_for_lock) && !unmount_to_enter(thread, object))
    enter_slowly(thread, object);
}

Result<void> exit_monitor(Thread& thread, Handle<Object> object, uint32_t first_lock) {
  uint32_t index = newest_entry_for(thread.locks, object.get(), first_lock);
  if (index == 0) return thread.raise<IllegalMonitorStateException>();
  remove_entry(thread.locks, index);
  return {};
}

Result<void> release_frame_monitors(Thread& thread, uint32_t first_lock, bool is_synchronized) {
  LockStack& locks = thread.locks;
  bool is_balanced = locks.top == first_lock + (is_synchronized ? 1 : 0);
  while (locks.top > first_lock) remove_entry(locks, locks.top);
  if (!is_balanced) return thread.raise<IllegalMonitorStateException>();
  return {};
}

void enter_monitor_for_jni(Thread& thread, Handle<Object> object) {
  if (uint64_t* entry = oldest_entry_for(thread.locks, object.get())) {
    *entry |= LockStack::reentered;
  } else if (!holds_through_jni(thread, object.get())) {
    if (!try_lock(object.get()) && !spin_for_lock(object.get())) block_on_monitor(thread, object);
  }
  thread.jni_locks.push_back(object.get().bits());
}

Result<void> exit_monitor_for_jni(Thread& thread, Handle<Object> object) {
  auto found = std::find(thread.jni_locks.begin(), thread.jni_locks.end(), object.get().bits());
  if (found == thread.jni_locks.end()) return thread.raise<IllegalMonitorStateException>("current thread is not owner");
  thread.jni_locks.erase(found);
  if (holds_through_jni(thread, object.get())) return {};
  if (uint64_t* entry = oldest_entry_for(thread.locks, object.get())) {
    *entry &= ~LockStack::reentered;
  } else {
    unlock(object.get());
  }
  return {};
}

void release_jni_monitors(Thread& thread) {
  while (!thread.jni_locks.empty()) {
    Rooted<Object> object{thread, Ref<Object>::from_bits(thread.jni_locks.back())};
    CHECK(exit_monitor_for_jni(thread, object).ok());
  }
}

Result<void> wait_on_monitor(Thread& thread, Handle<Object> object, int64_t millis) {
  if (millis < 0) return thread.raise<IllegalArgumentException>("timeout value is negative");
  TRY(check_owner(thread, object.get()));
  if (observer) observer->monitor_used(thread, object, MonitorEvent::waiting, millis);
  if (take_interrupt(thread)) return thread.raise<InterruptedException>();
  if (unmount_to_wait(thread, object, millis)) return {};
  return end_wait(thread, object, wait_on_stack(thread, object, millis));
}

Result<void> end_wait(Thread& thread, Handle<Object> object, bool was_notified) {
  if (observer) observer->monitor_used(thread, object, MonitorEvent::waited, !was_notified && !is_interrupted(thread));
  // A notified thread returns normally even if interrupted, or the notification would be lost.
  if (!was_notified && take_interrupt(thread)) return thread.raise<InterruptedException>();
  return {};
}

Result<void> notify_monitor(Thread& thread, Handle<Object> object, bool all) {
  TRY(check_owner(thread, object.get()));
  notify_waiters(object.get(), all);
  return {};
}

}  // namespace carafe
