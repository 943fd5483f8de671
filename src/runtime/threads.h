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
};

// Makes and binds the Thread object of an attached thread. Without a name, the class library picks one.
Result<void> create_thread_object(Thread& thread, Handle<Object> group, const std::optional<std::string>& name);

// Thread.start().
Result<void> start_java_thread(Thread& thread, Handle<ThreadObject> object);
// Runs `body` on a new daemon thread, in the running state. With a group, it gets a Thread object of that name.
Result<void> start_vm_thread(Thread& thread, const std::string& name, Handle<Object> group,
                             std::function<void(Thread&)> body);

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

// Wakes the thread from sleep, wait or park. The class library has set `interrupted` already.
void interrupt(Ref<ThreadObject> target);
// Reads and clears the current thread's `interrupted`.
bool take_interrupt(Thread& thread);
Result<void> sleep_for(Thread& thread, int64_t millis);
// As Unsafe.park: `time` is epoch milliseconds if absolute, or else nanoseconds with zero for no limit.
void park(Thread& thread, bool is_absolute, int64_t time);
void unpark(Ref<ThreadObject> target);

// Thread.stop(), suspend() and resume().
Result<void> send_exception(Thread& thread, Handle<ThreadObject> target, Handle<Object> exception);
void suspend(Thread& thread, Handle<ThreadObject> target);
void resume(Ref<ThreadObject> target);

}  // namespace carafe
