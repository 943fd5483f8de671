// The frames leave first, and the waiter joins its queue afterwards. The class library then finishes the change of
// state on the carrier, and looks there for a wake-up that came early. A thread may also come back for no reason.
#include "runtime/monitors_unmounted.h"

#include <sched.h>

#include <mutex>

#include "runtime/contention.h"
#include "runtime/lifetime.h"
#include "runtime/monitor_queues.h"
#include "runtime/monitors.h"
#include "runtime/native_handles.h"
#include "runtime/threads.h"
#include "runtime/young_class_roots.h"

namespace carafe {
namespace {

// Guards these, and each thread's place in the list.
std::mutex list_mutex;
Thread* unblocker = nullptr;
Ref<VirtualThread>* first_listed = nullptr;  // A root, once there is a list.

template <typename T>
Handle<T> make_root(Ref<Object> object) {
  return Handle<T>::of_root(*reinterpret_cast<Ref<Object>*>(make_global_handle(object)));
}

void delete_root(Handle<Object> root) {
  delete_global_handle(reinterpret_cast<jobject>(const_cast<Ref<Object>*>(root.slot())));
}

MonitorWaiter* make_waiter(Thread& thread, Handle<Object> object, bool is_in_wait) {
  return new MonitorWaiter{.monitor = make_root<Object>(object.get()),
                           .unmounted = make_root<VirtualThread>(thread.thread_object),
                           .is_in_wait = is_in_wait};
}

void delete_waiter(Thread& thread) {
  delete_root(thread.waiter->monitor);
  delete_root(thread.waiter->unmounted);
  delete std::exchange(thread.waiter, nullptr);
}

// Takes the thread's `waiter` along. With no room in the heap, the thread stays.
bool try_unmount(Thread& thread) {
  if (engine->unmount(thread).value_or(Pinning::native_frame) == Pinning::none) return true;
  thread.take_exception();
  return false;
}

// Null if the thread stays.
MonitorWaiter* unmount_with_waiter(Thread& thread, Handle<Object> object, bool is_in_wait) {
  bool may_unmount = thread.continuation && thread.continuation->is_virtual_thread && thread.runs_virtual_thread() &&
                     jdk_has(Change::monitors_unmount) &&
                     thread.thread_object.as<VirtualThread>()->state() == VirtualThread::running;
  if (!may_unmount) return nullptr;
  expect_contention(thread, object.get());
  MonitorWaiter* waiter = thread.waiter = make_waiter(thread, object, is_in_wait);
  if (try_unmount(thread)) return waiter;
  delete_waiter(thread);
  return nullptr;
}

void block_unmounted(MonitorWaiter& waiter) {
  waiter.unmounted->set_state(VirtualThread::blocking);
  if (!waiter.is_queued) enqueue_for_entry(waiter);
  if (!waiter.is_queued) waiter.unmounted->set_may_unblock(true);
}

}  // namespace

bool unmount_to_enter(Thread& thread, Handle<Object> object) {
  MonitorWaiter* waiter = unmount_with_waiter(thread, object, false);
  if (waiter) block_unmounted(*waiter);
  return waiter != nullptr;
}

bool unmount_to_wait(Thread& thread, Handle<Object> object, int64_t millis) {
  MonitorWaiter* waiter = unmount_with_waiter(thread, object, true);
  if (!waiter) return false;
  waiter->unmounted->set_is_notified(false);
  waiter->unmounted->set_timeout(millis);
  waiter->unmounted->set_state(millis == 0 ? VirtualThread::waiting : VirtualThread::timed_waiting);
  enqueue_for_notification(*waiter);
  unlock(object.get());
  return true;
}

Result<void> resume_at_monitor(Thread& thread) {
  MonitorWaiter& waiter = *thread.waiter;
  Rooted object{thread, waiter.monitor.get()};
  if (waiter.is_in_wait && !std::exchange(waiter.has_stopped_waiting, true)) stop_waiting(waiter);
  bool is_locked = spin_briefly_for_lock(object.get());
  if (!is_locked && try_unmount(thread)) {
    block_unmounted(waiter);
    return {};
  }
  leave_entry_queue(waiter);
  bool is_in_wait = waiter.is_in_wait;
  bool was_notified = waiter.was_notified;
  delete_waiter(thread);
  if (!is_locked) block_on_monitor(thread, object);
  if (is_in_wait) return end_wait(thread, object, was_notified);
  push_lock_entry(thread, object.get().bits());
  return {};
}

void list_for_unblocking(Ref<VirtualThread> thread) {
  std::scoped_lock lock(list_mutex);
  // The unblocker clears the mark before it unblocks the thread.
  if (thread->is_listed()) return;
  if (!first_listed) {
    Ref<Object>& root = Lifetime::permanent().add_root(nullptr);
    young_class_roots::always_visit(root);
    first_listed = reinterpret_cast<Ref<VirtualThread>*>(&root);
  }
  thread->set_is_listed(true);
  thread->set_next_listed(std::exchange(*first_listed, thread));
  if (unblocker && !thread->next_listed()) unblocker->wake();
}

Ref<VirtualThread> take_threads_to_unblock(Thread& thread) {
  {
    // Busy carriers go on meanwhile and list more, so this thread is not woken for each one.
    SafeRegion safe(thread);
    sched_yield();
  }
  Ref<VirtualThread> taken;
  sleep_until(thread, os::forever, [&] {
    std::scoped_lock lock(list_mutex);
    unblocker = &thread;
    if (first_listed) taken = std::exchange(*first_listed, nullptr);
    return static_cast<bool>(taken);
  });
  return taken;
}

}  // namespace carafe
