// Waiters are queued in buckets chosen by the object's reference, and a bucket's mutex is never held across a
// safepoint. An unlock that finds `parked` clears it and wakes a successor, which sets it again if it leaves others
// behind; so while that thread is on its way, the owner keeps the fast paths.
//
// An unmounted successor may find no carrier, because all are asleep on this very monitor. So platform threads have a
// queue of their own, and an unlock wakes one of each.
#include "runtime/monitor_queues.h"

#include <mutex>

#include "runtime/monitors.h"
#include "runtime/threads.h"

namespace carafe {
namespace {

// First in, first out.
class Queue {
 public:
  void push(MonitorWaiter& waiter) {
    waiter.next = nullptr;
    (first_ ? last_->next : first_) = &waiter;
    last_ = &waiter;
  }

  MonitorWaiter* take_first_for(Ref<Object> object) {
    return take_first([&](const MonitorWaiter& waiter) { return waiter.monitor.get() == object; });
  }
  MonitorWaiter* take_any() {
    return take_first([](const MonitorWaiter&) { return true; });
  }
  void remove(MonitorWaiter& waiter) {
    take_first([&](const MonitorWaiter& other) { return &other == &waiter; });
    waiter.is_queued = false;
  }

  bool has_waiter_for(Ref<Object> object) const {
    for (MonitorWaiter* waiter = first_; waiter; waiter = waiter->next) {
      if (waiter->monitor.get() == object) return true;
    }
    return false;
  }

 private:
  template <typename Match>
  MonitorWaiter* take_first(Match match) {
    MonitorWaiter* previous = nullptr;
    for (MonitorWaiter* waiter = first_; waiter; previous = std::exchange(waiter, waiter->next)) {
      if (!match(*waiter)) continue;
      (previous ? previous->next : first_) = waiter->next;
      if (last_ == waiter) last_ = previous;
      return waiter;
    }
    return nullptr;
  }

  MonitorWaiter* first_ = nullptr;
  MonitorWaiter* last_ = nullptr;
};

struct Bucket {
  Queue& entry_queue_of(const MonitorWaiter& waiter) { return waiter.thread ? entering : entering_unmounted; }

  std::mutex mutex;
  Queue entering;
  Queue entering_unmounted;
  Queue waiting;
};

// The table grows in a pause, once virtual threads crowd it.
Bucket first_buckets[256];
std::span<Bucket> buckets = first_buckets;

Bucket& bucket_for(Ref<Object> object) {
  return buckets[((object.bits() * 0x9e3779b97f4a7c15ULL) >> 32) & (buckets.size() - 1)];
}

std::atomic_ref<uint32_t> header_of(Ref<Object> object) { return std::atomic_ref(object->header); }

// It could only block on the monitor now, so it sleeps on.
void mark_as_blocked(MonitorWaiter& waiter) {
  if (waiter.thread) {
    change_status(*waiter.thread, ThreadStatus::blocked);
    waiter.thread->blocked_count++;
    return;
  }
  // In any other state it is on its way somewhere, and the class library then looks at this mark.
  waiter.unmounted->set_is_notified(true);
  std::atomic_ref state(waiter.unmounted->at<int32_t>(VirtualThread::state_field.offset()));
  for (int32_t expected : {VirtualThread::waited, VirtualThread::timed_waited})
    state.compare_exchange_strong(expected, VirtualThread::blocked);
}

}  // namespace

// Backs off, so that the owner keeps the cache line and gets its work done. Threads that do little but take one lock
// would snatch it from each other at every release. So one that has to wait again at once begins with a longer pause,
// and they come to take turns in batches.
bool spin_for_lock(Ref<Object> object) {
  static const int longest_pause = os::processor_count() > 1 ? 512 : 0;
  constexpr int64_t at_once_nanos = 500;
  thread_local int first_pause = 1;
  thread_local int64_t at_once_until = 0;
  const int64_t start = os::monotonic_nanos();
  first_pause = start < at_once_until ? std::min(2 * first_pause, 256) : std::max(first_pause / 2, 1);
  bool is_locked = false;
  for (int pauses = first_pause; pauses <= longest_pause && !is_locked; pauses *= 2) {
    for (int i = 0; i < pauses; i++) __builtin_ia32_pause();
    is_locked = try_lock(object);
  }
  const int64_t end = os::monotonic_nanos();
  at_once_until = end + at_once_nanos + (3 * (end - start));
  return is_locked;
}

bool spin_briefly_for_lock(Ref<Object> object) {
  constexpr int attempts = 16;
  for (int i = 0; i < attempts; i++) {
    if (try_lock(object)) return true;
    __builtin_ia32_pause();
  }
  return false;
}

void unlock(Ref<Object> object) {
  if ((header_of(object).fetch_and(~(header::locked | header::parked)) & header::parked) == 0) return;
  Bucket& bucket = bucket_for(object);
  Thread* successor = nullptr;
  Ref<VirtualThread> unmounted_successor;
  {
    std::scoped_lock lock(bucket.mutex);
    if (MonitorWaiter* waiter = bucket.entering.take_first_for(object)) {
      successor = waiter->thread;
      waiter->is_queued = false;
    }
    if (MonitorWaiter* waiter = bucket.entering_unmounted.take_first_for(object)) {
      unmounted_successor = waiter->unmounted.get();
      waiter->is_queued = false;
    }
  }
  if (successor) successor->wake();
  if (unmounted_successor) list_for_unblocking(unmounted_successor);
}

void enqueue_for_entry(MonitorWaiter& waiter) {
  Ref<Object> object = waiter.monitor.get();
  Bucket& bucket = bucket_for(object);
  std::scoped_lock lock(bucket.mutex);
  uint32_t seen = header_of(object).load();
  do {
    if ((seen & header::locked) == 0) return;
  } while (!header_of(object).compare_exchange_weak(seen, seen | header::parked));
  waiter.is_queued = true;
  bucket.entry_queue_of(waiter).push(waiter);
}

void leave_entry_queue(MonitorWaiter& waiter) {
  Ref<Object> object = waiter.monitor.get();
  Bucket& bucket = bucket_for(object);
  std::scoped_lock lock(bucket.mutex);
  if (waiter.is_queued) bucket.entry_queue_of(waiter).remove(waiter);
  if (bucket.entering.has_waiter_for(object) || bucket.entering_unmounted.has_waiter_for(object))
    header_of(object).fetch_or(header::parked);
}

void enqueue_for_notification(MonitorWaiter& waiter) {
  Bucket& bucket = bucket_for(waiter.monitor.get());
  std::scoped_lock lock(bucket.mutex);
  waiter.is_queued = true;
  bucket.waiting.push(waiter);
}

void stop_waiting(MonitorWaiter& waiter) {
  Bucket& bucket = bucket_for(waiter.monitor.get());
  std::scoped_lock lock(bucket.mutex);
  if (!waiter.was_notified) bucket.waiting.remove(waiter);
}

void notify_waiters(Ref<Object> object, bool all) {
  Bucket& bucket = bucket_for(object);
  std::scoped_lock lock(bucket.mutex);
  while (MonitorWaiter* waiter = bucket.waiting.take_first_for(object)) {
    waiter->was_notified = true;
    mark_as_blocked(*waiter);
    bucket.entry_queue_of(*waiter).push(*waiter);
    header_of(object).fetch_or(header::parked);
    if (!all) break;
  }
}

void rehash_monitor_queues() {
  constexpr Queue Bucket::* queues[] = {&Bucket::entering, &Bucket::entering_unmounted, &Bucket::waiting};
  Bucket all;
  size_t count = 0;
  for (Bucket& bucket : buckets) {
    for (auto queue : queues) {
      for (; MonitorWaiter* waiter = (bucket.*queue).take_any(); count++) (all.*queue).push(*waiter);
    }
  }
  constexpr size_t most_per_bucket = 16;
  if (count > most_per_bucket * buckets.size()) {
    if (buckets.data() != first_buckets) delete[] buckets.data();
    size_t size = std::bit_ceil(count / 4);
    buckets = {new Bucket[size], size};
  }
  for (auto queue : queues) {
    while (MonitorWaiter* waiter = (all.*queue).take_any()) (bucket_for(waiter->monitor.get()).*queue).push(*waiter);
  }
}

}  // namespace carafe
