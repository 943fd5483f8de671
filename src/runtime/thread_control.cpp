// Putting threads to sleep, and getting their attention.
#include "runtime/safepoint.h"
#include "runtime/threads.h"

namespace carafe {
namespace {

int64_t park_deadline(bool is_absolute, int64_t time) {
  if (is_absolute) return deadline_after_millis(std::max<int64_t>(time, 0) - os::epoch_millis());
  return time == 0 ? os::forever : deadline_after_nanos(time);
}

}  // namespace

int64_t deadline_after_nanos(int64_t nanos) {
  int64_t now = os::monotonic_nanos();
  return now + std::clamp<int64_t>(nanos, 0, os::forever - now);
}

int64_t deadline_after_millis(int64_t millis) {
  return deadline_after_nanos(std::clamp<int64_t>(millis, 0, os::forever / nanos_per_milli) * nanos_per_milli);
}

bool sleep_until(Thread& thread, int64_t deadline, FunctionRef<bool()> condition) {
  for (;;) {
    uint32_t ticket = thread.sleep_ticket();
    if (condition()) return true;
    if (deadline != os::forever && os::monotonic_nanos() >= deadline) return false;
    thread.sleep(ticket, deadline);
  }
}

Thread::ContentionTimes contention_until_now(const Thread& thread) {
  Thread::ContentionTimes times = thread.contention;
  const int64_t now = os::monotonic_nanos();
  const int64_t passed = now - std::max(std::exchange(times.measured_until, now), thread.start_nanos);
  const auto status = ThreadStatus{thread.object()->status()};
  if (status == ThreadStatus::blocked) {
    times.blocked_nanos += passed;
  } else if (status > ThreadStatus::runnable) {
    times.waited_nanos += passed;
  }
  return times;
}

void change_status(Thread& thread, ThreadStatus status) {
  if (!thread.object()) return;
  if (measures_contention.load(std::memory_order_relaxed)) thread.contention = contention_until_now(thread);
  thread.object()->set_status(static_cast<int32_t>(status));
}

StatusChange::StatusChange(Thread& thread, ThreadStatus status) : thread_(thread) {
  if (thread.object()) previous_ = thread.object()->status();
  change_status(thread, status);
}

StatusChange::~StatusChange() { change_status(thread_, ThreadStatus{previous_}); }

void interrupt(Ref<ThreadObject> target) { unpark(target); }

bool is_interrupted(Thread& thread) { return thread.object() && thread.object()->interrupted(); }

bool take_interrupt(Thread& thread) {
  if (!is_interrupted(thread)) return false;
  thread.object()->set_interrupted(false);
  std::atomic_thread_fence(std::memory_order_seq_cst);
  return true;
}

Result<void> sleep_for(Thread& thread, int64_t nanos) {
  if (nanos < 0) return thread.raise<IllegalArgumentException>("timeout value is negative");
  if (nanos == 0) {
    SafeRegion safe(thread);
    sched_yield();
  } else {
    StatusChange status(thread, ThreadStatus::sleeping);
    thread.waited_count++;
    sleep_until(thread, deadline_after_nanos(nanos), [&] { return is_interrupted(thread); });
  }
  if (take_interrupt(thread)) return thread.raise<InterruptedException>("sleep interrupted");
  return {};
}

void park(Thread& thread, bool is_absolute, int64_t time) {
  if (thread.has_park_permit.exchange(false)) return;
  StatusChange status(thread, time == 0 ? ThreadStatus::parked : ThreadStatus::timed_parked);
  thread.waited_count++;
  sleep_until(thread, park_deadline(is_absolute, time),
              [&] { return thread.has_park_permit.exchange(false) || is_interrupted(thread); });
}

void unpark(Ref<ThreadObject> target) {
  if (Thread* thread = target->thread()) {
    thread->has_park_permit = true;
    thread->wake();
  }
}

Result<void> send_exception(Thread& thread, Handle<ThreadObject> target, Handle<Object> exception) {
  if (target.get() == thread.thread_object) return thread.raise(exception.get());
  StoppedWorld world(thread);
  if (Thread* receiver = target->thread()) {
    // Its poll stays requested after the stop.
    receiver->sent_exception = exception.get();
    target->set_interrupted(true);
    interrupt(target.get());
  } else {
    target->set_stillborn(true);
  }
  return {};
}

void suspend(Thread& thread, Handle<ThreadObject> target) {
  StoppedWorld world(thread);
  if (Thread* suspended = target->thread()) {
    suspended->is_suspended = true;
    suspended->poll_limit = Thread::poll_requested;
  }
}

void resume(Ref<ThreadObject> target) {
  ThreadList::with_thread(target, [](Thread& thread) {
    thread.is_suspended = false;
    thread.wake();
  });
}

}  // namespace carafe
