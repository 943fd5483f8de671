// The stopper sets `is_stopped`, requests a poll of every thread, and waits until each is safe. A thread that becomes
// running and then sees no request is therefore not yet counted as safe. Each thread withdraws its own request.
#include "runtime/safepoint.h"

#include <sched.h>
#include <unistd.h>

#include "base/log.h"
#include "runtime/native_fence.h"
#include "runtime/threads.h"

namespace carafe {
namespace {

std::atomic<uint32_t> is_stopped = 0;
std::atomic<Thread*> stopper = nullptr;

// Of the latest stop that was logged. The world's mutex guards them.
int64_t requested_at = 0;
int64_t reached_at = 0;
int64_t left_at = 0;

void log_stop() {
  int64_t since = left_at == 0 ? 0 : requested_at - left_at;
  left_at = os::monotonic_nanos();
  log(LogTopic::safepoint,
      "Safepoint \"Pause\", Time since last: {} ns, Reaching safepoint: {} ns, At safepoint: {} ns, Total: {} ns",
      since, reached_at - requested_at, left_at - reached_at, left_at - requested_at);
}

void wait_until_safe(const Thread& thread) {
  constexpr int spins = 200;
  constexpr int yields = 2000;
  for (int attempt = 0; thread.state.load() != ThreadState::safe; attempt++) {
    if (attempt < spins) {
      __builtin_ia32_pause();
    } else if (attempt < yields) {
      sched_yield();
    } else {
      usleep(50);
    }
  }
}

}  // namespace

std::mutex& world_mutex() {
  static std::mutex mutex;
  return mutex;
}

StoppedWorld::StoppedWorld(Thread& thread) : StoppedWorld(thread, [] { return true; }) {}

StoppedWorld::StoppedWorld(Thread& thread, FunctionRef<bool()> is_needed) : is_outermost_(stopper != &thread) {
  std::unique_lock turn = is_outermost_ ? lock_safely(thread, world_mutex()) : std::unique_lock<std::mutex>();
  is_needed_ = is_needed();
  if (!is_outermost_ || !is_needed_) return;
  turn.release();
  requested_at = is_logged(LogTopic::safepoint) ? os::monotonic_nanos() : 0;
  stopper = &thread;
  is_stopped = 1;
  for (Thread* other : threads()) {
    if (other != &thread) other->poll_limit = Thread::poll_requested;
  }
  fence_other_threads();
  for (Thread* other : threads()) {
    if (other != &thread) wait_until_safe(*other);
  }
  if (requested_at != 0) reached_at = os::monotonic_nanos();
}

StoppedWorld::~StoppedWorld() {
  if (!is_outermost_ || !is_needed_) return;
  is_stopped = 0;
  stopper = nullptr;
  os::futex_wake_all(is_stopped);
  if (requested_at != 0) log_stop();
  world_mutex().unlock();
}

std::span<Thread* const> StoppedWorld::threads() const { return ThreadList::all(); }

void Thread::yield_to_safepoint() {
  if (stopper == this) return;
  poll_limit = stack_limit;
  while (is_stopped != 0) {
    become_safe();
    os::futex_wait(is_stopped, 1);
    state.exchange(ThreadState::running);
  }
  if (is_suspended || sent_exception) poll_limit = poll_requested;
}

Result<void> Thread::poll_in_java() {
  poll();
  for (uint32_t ticket = sleep_ticket(); is_suspended && !sent_exception; ticket = sleep_ticket()) sleep(ticket);
  if (sent_exception) return raise(std::exchange(sent_exception, nullptr));
  return {};
}

std::unique_lock<std::mutex> lock_safely(Thread& thread, std::mutex& mutex) {
  std::unique_lock lock(mutex, std::try_to_lock);
  if (!lock) {
    SafeRegion safe(thread);
    lock.lock();
  }
  return lock;
}

}  // namespace carafe
