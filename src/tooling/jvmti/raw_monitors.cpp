// Raw monitors: an agent's own locks, which work on any thread and in any phase.
//
// A thread never takes one while it is suspended, or the debugger that suspended it could not have it.
#include <pthread.h>

#include <condition_variable>

#include "runtime/threads.h"
#include "tooling/jvmti/functions.h"

namespace carafe::jvmti {
namespace {

// Null on a thread that is not attached, in a callback from a pause, and once the world has stopped for good.
Thread* thread_in_native_code() {
  Thread* thread = Thread::current();
  return thread && thread->state == ThreadState::safe && stage != Stage::dead ? thread : nullptr;
}

class RawMonitor {
 public:
  static bool is_valid(const RawMonitor* monitor) { return monitor && monitor->self_ == monitor; }
  bool is_held_by_caller() const { return owner_ == pthread_self(); }

  jvmtiError destroy() {
    if (owner_ != 0 && !is_held_by_caller()) return JVMTI_ERROR_NOT_MONITOR_OWNER;
    *const_cast<const RawMonitor* volatile*>(&self_) = nullptr;
    delete this;
    return ok;
  }

  jvmtiError enter() {
    if (!is_held_by_caller()) acquire();
    depth_++;
    return ok;
  }

  jvmtiError exit() {
    if (--depth_ == 0) release();
    return ok;
  }

  jvmtiError wait(jlong millis) {
    Waiter waiter{.thread = thread_in_native_code()};
    waiters_.push_back(&waiter);
    int depth = std::exchange(depth_, 0);
    release();
    bool was_interrupted = waiter.sleep(millis <= 0 ? os::forever : deadline_after_millis(millis));
    acquire();
    depth_ = depth;
    std::erase(waiters_, &waiter);
    return was_interrupted ? JVMTI_ERROR_INTERRUPT : ok;
  }

  jvmtiError notify() {
    if (waiters_.empty()) return ok;
    waiters_.front()->wake();
    waiters_.erase(waiters_.begin());
    return ok;
  }

  jvmtiError notify_all() {
    for (Waiter* waiter : std::exchange(waiters_, {})) waiter->wake();
    return ok;
  }

 private:
  struct Waiter {
    // Returns whether the thread was interrupted.
    bool sleep(int64_t deadline) {
      if (!thread) {
        while (is_notified == 0 && os::monotonic_nanos() < deadline) os::futex_wait(is_notified, 0, deadline);
        return false;
      }
      RunningRegion running(*thread);
      sleep_until(*thread, deadline, [&] { return is_notified != 0 || is_interrupted(*thread); });
      return is_notified == 0 && take_interrupt(*thread);
    }

    void wake() {
      is_notified = 1;
      thread ? thread->wake() : os::futex_wake_all(is_notified);
    }

    Thread* thread;
    std::atomic<uint32_t> is_notified = 0;
  };

  void acquire() {
    for (Thread* thread = thread_in_native_code();;) {
      {
        std::unique_lock lock(mutex_);
        is_free_.wait(lock, [&] { return owner_ == 0; });
        owner_ = pthread_self();
      }
      if (!thread || !thread->is_suspended) return;
      release();
      RunningRegion running(*thread);
      wait_while_suspended(*thread);
    }
  }

  void release() {
    std::scoped_lock lock(mutex_);
    owner_ = 0;
    is_free_.notify_one();
  }

  const RawMonitor* self_ = this;
  std::mutex mutex_;
  std::condition_variable is_free_;
  std::atomic<pthread_t> owner_ = 0;
  // These two are the owner's.
  int depth_ = 0;
  std::vector<Waiter*> waiters_;
};

jvmtiError create(Environment&, std::string_view, RawMonitor*& result) {
  result = new RawMonitor;
  return ok;
}

enum class Needs : bool { nothing, ownership };

template <auto member, Needs needs, typename... Args>
jvmtiError use(Environment&, jrawMonitorID id, Args... arguments) {
  auto* monitor = reinterpret_cast<RawMonitor*>(id);
  if (!RawMonitor::is_valid(monitor)) return JVMTI_ERROR_INVALID_MONITOR;
  if (needs == Needs::ownership && !monitor->is_held_by_caller()) return JVMTI_ERROR_NOT_MONITOR_OWNER;
  return (monitor->*member)(arguments...);
}

template <auto member, Needs needs = Needs::ownership, typename... Args>
constexpr jvmtiError (*operation)(Environment&, jrawMonitorID, Args...) = use<member, needs, Args...>;

}  // namespace

void add_raw_monitor_functions(Table& table) {
  table.CreateRawMonitor = entry<create, on_load_or_live>;
  table.DestroyRawMonitor = entry<operation<&RawMonitor::destroy, Needs::nothing>, on_load_or_live>;
  table.RawMonitorEnter = entry<operation<&RawMonitor::enter, Needs::nothing>, any_phase>;
  table.RawMonitorExit = entry<operation<&RawMonitor::exit>, any_phase>;
  table.RawMonitorWait = entry<operation<&RawMonitor::wait, Needs::ownership, jlong>, any_phase>;
  table.RawMonitorNotify = entry<operation<&RawMonitor::notify>, any_phase>;
  table.RawMonitorNotifyAll = entry<operation<&RawMonitor::notify_all>, any_phase>;
}

}  // namespace carafe::jvmti
