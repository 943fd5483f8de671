// The life of threads: attaching, starting, interrupting and ending them.
#pragma once

#include <functional>

#include "base/function_ref.h"
#include "runtime/thread.h"

namespace carafe {

class ThreadList {
 public:
  // Attaches the calling native thread, with no Thread object yet, and leaves it running.
  static Thread& attach(bool is_daemon);
  // Runs Thread.exit(), releases the monitors, notifies joiners, and destroys `thread`.
  static void detach(Thread& thread);

  // No thread attaches or detaches meanwhile. `visit` must not reach a safepoint.
  static void for_each(FunctionRef<void(Thread&)> visit);
  // Calls `use`, under the same rule, if the thread of that object is alive.
  static bool with_thread(Ref<ThreadObject> object, FunctionRef<void(Thread&)> use);

  // Only for the holder of world_mutex().
  static std::span<Thread* const> all();

  // Returns when `thread` is the last that is not a daemon.
  static void wait_for_others(Thread& thread);

  struct Counts {
    uint64_t started, live, peak, daemons;
  };
  // Of threads that have a Thread object.
  static Counts counts();
  static void reset_peak();

  // The table that each JNIEnv points to.
  static void set_jni_functions(const JNINativeInterface_* functions);

  // The two halves of attach(): the first may run on another thread, and the second on the thread itself.
  static Thread& add(bool is_daemon);
  static void enter(Thread& thread);
  // Takes a safe thread off the list, and destroys it.
  static void remove(Thread& thread);
  // Makes the object the thread's, and alive.
  static void bind(Thread& thread, Ref<ThreadObject> object);
  static void unbind(Thread& thread);
};

// Makes and binds the Thread object of an attached thread. Without a name, the class library picks one.
Result<void> create_thread_object(Thread& thread, Handle<Object> group, const std::optional<std::string>& name);

// What a thread's stack needs below the part that Java frames may use.
inline constexpr size_t stack_reserve = (checks_enabled ? 256 : 96) * kib;

// Thread.start(). With a `body`, the thread runs that in place of its run().
Result<void> start_java_thread(Thread& thread, Handle<ThreadObject> object,
                               std::function<void(Thread&)> body = nullptr);
// Runs `body` on a new daemon thread, in the running state. With a group, it gets a Thread object of that name.
Result<void> start_vm_thread(Thread& thread, const std::string& name, Handle<Object> group,
                             std::function<void(Thread&)> body);

// Empty for a thread without an object.
std::string thread_name(const Thread& thread);

[[gnu::visibility("hidden")]] inline std::atomic<bool> measures_contention = false;
// With the time that the thread has spent in its present status. It has an object.
Thread::ContentionTimes contention_until_now(const Thread& thread);
// Sets Thread.threadStatus, if the thread has an object.
void change_status(Thread& thread, ThreadStatus status);

// Sets Thread.threadStatus for as long as it lives.
class StatusChange {
 public:
  StatusChange(Thread& thread, ThreadStatus status);
  StatusChange(const StatusChange&) = delete;
  ~StatusChange();

 private:
  Thread& thread_;
  int32_t previous_ = 0;
};

// Both saturate at os::forever.
int64_t deadline_after_nanos(int64_t nanos);
int64_t deadline_after_millis(int64_t millis);
// Tests the condition after each Thread::wake(). Returns false at the deadline.
bool sleep_until(Thread& thread, int64_t deadline, FunctionRef<bool()> condition);

// Wakes the thread from sleep, wait or park. The class library has set `interrupted` already.
void interrupt(Ref<ThreadObject> target);
bool is_interrupted(Thread& thread);
// Reads and clears the current thread's `interrupted`.
bool take_interrupt(Thread& thread);
Result<void> sleep_for(Thread& thread, int64_t nanos);
// As Unsafe.park: `time` is epoch milliseconds if absolute, or else nanoseconds with zero for no limit.
void park(Thread& thread, bool is_absolute, int64_t time);
void unpark(Ref<ThreadObject> target);

// Thread.stop(), suspend() and resume().
Result<void> send_exception(Thread& thread, Handle<ThreadObject> target, Handle<Object> exception);
void suspend(Thread& thread, Handle<ThreadObject> target);
void resume(Ref<ThreadObject> target);

}  // namespace carafe
