// Sleeping threads are queued in buckets chosen by the object's reference, and a bucket's mutex is never held across a
// safepoint. An unlock that finds `parked` clears it and wakes one thread, which sets it again if it leaves others
// behind; so while that thread is on its way, the owner keeps the fast paths.
#include "runtime/monitors.h"

#include <mutex>

#include "runtime/threads.h"

namespace carafe {
namespace {

// First in, first out. Each thread's `blocker` says which of the bucket's objects it is queued for.
class ThreadQueue {
 public:
  void push(Thread& thread) {
    thread.next_in_queue = nullptr;
    (first_ ? last_->next_in_queue : first_) = &thread;
    last_ = &thread;
  }

  template <typename Match>
  Thread* take_first(Match match) {
    Thread* previous = nullptr;
    for (Thread* thread = first_; thread; previous = std::exchange(thread, thread->next_in_queue)) {
      if (!match(*thread)) continue;
      (previous ? previous->next_in_queue : first_) = thread->next_in_queue;
      if (last_ == thread) last_ = previous;
      return thread;
    }
    return nullptr;
  }

  Thread* take_first_for(Ref<Object> object) {
    return take_first([&](const Thread& thread) { return thread.blocker == object; });
  }
  Thread* take_any() {
    return take_first([](const Thread&) { return true; });
  }

  bool has_thread_for(Ref<Object> object) const {
    for (Thread* thread = first_; thread; thread = thread->next_in_queue) {
      if (thread->blocker == object) return true;
    }
    return false;
  }

 private:
  Thread* first_ = nullptr;
  Thread* last_ = nullptr;
};

struct Bucket {
  std::mutex mutex;
  ThreadQueue entering;
  ThreadQueue waiting;
};

constexpr int bucket_bits = 8;
Bucket buckets[1 << bucket_bits];

Bucket& bucket_for(Ref<Object> object) {
  return buckets[(object.bits() * 0x9e3779b97f4a7c15ULL) >> (64 - bucket_bits)];
}

std::atomic_ref<uint32_t> header_of(Ref<Object> object) { return std::atomic_ref(object->header); }

bool try_lock(Ref<Object> object) {
  return (header_of(object).load(std::memory_order_relaxed) & header::locked) == 0 &&
         (header_of(object).fetch_or(header::locked) & header::locked) == 0;
}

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

// Does nothing if the object is no longer locked.
void enqueue_for_entry(Thread& thread) {
  Bucket& bucket = bucket_for(thread.blocker);
  std::scoped_lock lock(bucket.mutex);
  uint32_t seen = header_of(thread.blocker).load();
  do {
    if ((seen & header::locked) == 0) return;
  } while (!header_of(thread.blocker).compare_exchange_weak(seen, seen | header::parked));
  thread.is_queued = true;
  bucket.entering.push(thread);
}

// Locks the thread's `blocker`. The thread may be in the entry queue already.
void lock_blocker(Thread& thread) {
  for (;; enqueue_for_entry(thread)) {
    sleep_until(thread, os::forever, [&] { return !thread.is_queued; });
    if (try_lock(thread.blocker) || spin_for_lock(thread.blocker)) break;
  }

  Bucket& bucket = bucket_for(thread.blocker);
  std::scoped_lock lock(bucket.mutex);
  if (bucket.entering.has_thread_for(thread.blocker)) header_of(thread.blocker).fetch_or(header::parked);
  thread.blocker = nullptr;
}

void lock(Thread& thread, Handle<Object> object) {
  if (try_lock(object.get()) || spin_for_lock(object.get())) return;
  thread.blocker = object.get();
  thread.blocked_count++;
  StatusChange status(thread, ThreadStatus::blocked);
  lock_blocker(thread);
}

void unlock(Ref<Object> object) {
  if ((header_of(object).fetch_and(~(header::locked | header::parked)) & header::parked) == 0) return;
  Bucket& bucket = bucket_for(object);
  Thread* successor = nullptr;
  {
    std::scoped_lock lock(bucket.mutex);
    successor = bucket.entering.take_first_for(object);
  }
  if (!successor) return;
  successor->is_queued = false;
  successor->wake();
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

void enter_monitor(Thread& thread, Handle<Object> object) {
  LockStack& locks = thread.locks;
  if (locks.top == locks.limit) resize(locks, 2 * (locks.limit + 1));
  uint64_t mark = 0;
  if (!try_lock(object.get())) {
    if (owns_monitor(thread, object.get())) {
      mark = LockStack::reentered;
    } else {
      lock(thread, object);
    }
  }
  locks.entries[++locks.top] = object.get().bits() | mark;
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
    lock(thread, object);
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
  if (take_interrupt(thread)) return thread.raise<InterruptedException>();

  bool was_notified = false;
  {
    thread.blocker = object.get();
    thread.waited_count++;
    StatusChange status(thread, millis == 0 ? ThreadStatus::waiting : ThreadStatus::timed_waiting);
    {
      std::scoped_lock lock(bucket_for(object.get()).mutex);
      thread.is_queued = true;
      bucket_for(object.get()).waiting.push(thread);
    }
    unlock(object.get());
    sleep_until(thread, millis == 0 ? os::forever : deadline_after_millis(millis),
                [&] { return !thread.is_queued || is_interrupted(thread); });
    {
      Bucket& bucket = bucket_for(object.get());
      std::scoped_lock lock(bucket.mutex);
      was_notified = !bucket.waiting.take_first([&](const Thread& other) { return &other == &thread; });
      if (!was_notified) thread.is_queued = false;
    }
    StatusChange reentering(thread, ThreadStatus::blocked);
    lock_blocker(thread);
  }
  // A notified thread returns normally even if interrupted, or the notification would be lost.
  if (!was_notified && take_interrupt(thread)) return thread.raise<InterruptedException>();
  return {};
}

Result<void> notify_monitor(Thread& thread, Handle<Object> object, bool all) {
  TRY(check_owner(thread, object.get()));
  Bucket& bucket = bucket_for(object.get());
  std::scoped_lock lock(bucket.mutex);
  // The waiter could only block on the monitor now, so it sleeps on in the entry queue.
  while (Thread* waiter = bucket.waiting.take_first_for(object.get())) {
    if (waiter->object()) waiter->object()->set_status(static_cast<int32_t>(ThreadStatus::blocked));
    waiter->blocked_count++;
    bucket.entering.push(*waiter);
    header_of(object.get()).fetch_or(header::parked);
    if (!all) break;
  }
  return {};
}

void rehash_monitor_queues() {
  for (ThreadQueue Bucket::* queue : {&Bucket::entering, &Bucket::waiting}) {
    ThreadQueue all;
    for (Bucket& bucket : buckets) {
      while (Thread* thread = (bucket.*queue).take_any()) all.push(*thread);
    }
    while (Thread* thread = all.take_any()) (bucket_for(thread->blocker).*queue).push(*thread);
  }
}

}  // namespace carafe
