// A thread that is attached to the VM: its exception, its safepoint state and its sleep.
#pragma once

#include <string>
#include <vector>

#include "base/os.h"
#include "runtime/throwables.h"

struct JNIEnv_;

namespace carafe {

// The values of Thread.threadStatus.
enum class ThreadStatus : int32_t {
  new_ = 0,
  terminated = 0x002,
  runnable = 0x005,
  sleeping = 0x0e1,
  waiting = 0x191,
  timed_waiting = 0x1a1,
  parked = 0x291,
  timed_parked = 0x2a1,
  blocked = 0x401,
};

struct MonitorWaiter;

class Thread : public ThreadContext {
 public:
  // Null on a thread that is not attached. May be called in a signal handler.
  static Thread* current();
  static Thread& of(JNIEnv_* env) { return *reinterpret_cast<Thread*>(env); }
  JNIEnv_* jni_env() { return reinterpret_cast<JNIEnv_*>(this); }

  // The platform thread's. Null for the VM's own threads.
  Handle<ThreadObject> object() const { return Handle<ThreadObject>::of_root(carrier_object); }
  // The same, unless a virtual thread is mounted.
  Handle<ThreadObject> current_object() const { return Handle<ThreadObject>::of_root(thread_object); }
  bool runs_virtual_thread() const { return thread_object != carrier_object; }

  // Each makes an exception pending. Messages are in modified UTF-8.
  Thrown raise(Ref<Object> exception) {
    DCHECK(exception);
    pending_exception = exception;
    return {};
  }
  Thrown raise(JavaClass& type, const std::optional<std::string>& message, Handle<Throwable> cause = nullptr);
  Thrown raise(Class& type, const std::optional<std::string>& message, Handle<Throwable> cause = nullptr);
  template <typename T>
  Thrown raise() {
    return raise(T::java_class, std::nullopt);
  }
  template <typename T, typename... Args>
  Thrown raise(fmt::format_string<Args...> pattern, Args&&... arguments) {
    if (is_quiet) return {};
    return raise(T::java_class, fmt::vformat(pattern, fmt::make_format_args(arguments...)));
  }
  // These two run no Java code, and succeed with no room left on the stack or in the heap.
  Thrown raise_stack_overflow();
  Thrown raise_out_of_memory(std::string_view message);

  template <typename T>
  bool has_pending() const {
    return T::java_class.has_instance(pending_exception);
  }
  Ref<Throwable> take_exception() { return std::exchange(pending_exception, nullptr).as<Throwable>(); }

  // For recursion inside the VM, and before entering Java.
  Result<void> check_stack() {
    if (reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < stack_limit) return raise_stack_overflow();
    return {};
  }

  bool is_poll_requested() const { return poll_limit.load(std::memory_order_relaxed) == poll_requested; }
  // A safepoint: waits while the world is stopped.
  void poll() {
    if (is_poll_requested()) [[unlikely]]
      yield_to_safepoint();
  }
  // The same for polls in Java code, which also wait while the thread is suspended, and take an exception that another
  // thread sent.
  Result<void> poll_in_java();

  void become_safe() { state.store(ThreadState::safe, std::memory_order_release); }
  // Generated code takes the same steps: exchange the state, then poll.
  void become_running() {
    state.exchange(ThreadState::running);
    poll();
  }

  // Sleeps, in the safe state, until wake() or the deadline. It may return early, so callers loop over a condition:
  //   for (uint32_t ticket = sleep_ticket(); !condition; ticket = sleep_ticket()) sleep(ticket, deadline);
  uint32_t sleep_ticket() const { return wake_count_.load(); }
  void sleep(uint32_t ticket, int64_t deadline = os::forever);
  void wake();

  // Stack bounds, the ids that tools ask for, and counts for the management beans.
  os::StackBounds stack{};
  int native_id = 0;
  unsigned long posix_thread = 0;
  bool is_daemon = true;
  bool is_attached_by_jni = false;
  uint64_t blocked_count = 0;
  uint64_t waited_count = 0;
  int64_t start_nanos = 0;
  // Kept while `measures_contention` is set, up to the last change of status.
  struct ContentionTimes {
    int64_t blocked_nanos = 0;
    int64_t waited_nanos = 0;
    int64_t measured_until = 0;
  } contention;

  // The monitor that the thread is entering or waiting on.
  Ref<Object> blocker;
  // Monitors entered through JNI, which belong to no frame. The entries are as in the lock stack.
  std::vector<uint64_t> jni_locks;
  // Of a virtual thread that is leaving or coming back because of a monitor. It moves with the frames.
  MonitorWaiter* waiter = nullptr;

  std::atomic<bool> has_park_permit = false;
  std::atomic<bool> is_suspended = false;
  Ref<Object> sent_exception;
  // Makes the compiled frame that is stopped in a poll or an allocation go on in the interpreter.
  bool must_deoptimize = false;

  // While set, whatever would load a class, run Java code or throw just fails, with no exception pending.
  bool is_quiet = false;

  // A debugger wants an exception to stop in each frame that it passes, as an interpreted one.
  bool is_unwinding_observed = false;
  // What tooling/jvmti keeps for the thread.
  void* tool_state = nullptr;
  // The first chunk of runtime/native_handles.h.
  void* local_handle_chunks = nullptr;

  // Everything but the Java frames.
  void visit_roots(RootVisitor& visitor);

 private:
  friend class ThreadList;
  static void set_current(Thread* thread);
  void yield_to_safepoint();
  bool is_making_out_of_memory_error_ = false;

  std::atomic<uint32_t> wake_count_ = 0;
  std::atomic<uint32_t> sleeper_count_ = 0;
};

// Makes the errors that must be at hand when nothing can be made. Until then, any exception ends the process.
Result<void> prepare_exceptions(Thread& thread);

// Lets the world stop while the thread blocks or runs native code. It must not touch the heap meanwhile.
class SafeRegion {
 public:
  explicit SafeRegion(Thread& thread) : thread_(thread) { thread.become_safe(); }
  SafeRegion(const SafeRegion&) = delete;
  ~SafeRegion() { thread_.become_running(); }

 private:
  Thread& thread_;
};

// The reverse, for native code that calls into the VM.
class RunningRegion {
 public:
  explicit RunningRegion(Thread& thread) : thread_(thread) { thread.become_running(); }
  RunningRegion(const RunningRegion&) = delete;
  ~RunningRegion() { thread_.become_safe(); }

 private:
  Thread& thread_;
};

}  // namespace carafe
