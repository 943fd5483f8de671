// java.lang.Thread, and the methods of Object that wait and notify.
#include <sched.h>

#include "base/flags.h"
#include "jni/entry.h"
#include "runtime/backtrace.h"
#include "runtime/class_loading.h"
#include "runtime/continuations.h"
#include "runtime/lifetime.h"
#include "runtime/monitors.h"
#include "runtime/reflection.h"
#include "runtime/safepoint.h"
#include "runtime/strings.h"
#include "runtime/thread_host.h"
#include "runtime/threads.h"

namespace carafe {
namespace {

Result<void> start_thread(Thread& thread, Handle<ThreadObject> object) { return start_java_thread(thread, object); }

Handle<ThreadObject> current_thread(Thread& thread) { return thread.current_object(); }
void interrupt_thread(Thread&, Ref<ThreadObject> target) { interrupt(target); }
void resume_thread(Thread&, Ref<ThreadObject> target) { resume(target); }

// An unprivileged process cannot raise a thread's priority again, so the scheduler is not told.
void set_priority(Thread&, Ref<ThreadObject> target, int32_t priority) { target->set_priority(priority); }

Result<void> stop_thread(Thread& thread, Handle<ThreadObject> target, Handle<Object> exception) {
  if (!exception) return thread.raise<NullPointerException>();
  return send_exception(thread, target, exception);
}

Result<bool> holds_lock(Thread& thread, Ref<Object> object) {
  if (!object) return thread.raise<NullPointerException>();
  return owns_monitor(thread, object);
}

// A thread that native code attached keeps the name that its owner gave it.
void set_native_name(Thread& thread, Ref<ThreadObject> target, Ref<String> name) {
  if (target != thread.carrier_object || thread.is_attached_by_jni) return;
  set_host_thread_name(to_modified_utf8(name));
}

Result<Ref<ObjectArray>> all_threads(Thread& thread) {
  std::vector<jobject> objects;
  ThreadList::for_each([&](Thread& other) {
    // A thread that is attaching has no name until its object is constructed.
    Handle<ThreadObject> object = other.object();
    if (object && object->thread() && object->name()) objects.push_back(make_local_handle(thread, object.get()));
  });
  return make_array<ThreadObject>(thread, objects.size(),
                                  [&](size_t i) -> Result<Ref<Object>> { return resolve_handle(objects[i]); });
}

Result<void> sleep_millis(Thread& thread, int64_t millis) {
  return sleep_for(thread, std::clamp<int64_t>(millis, -1, os::forever / nanos_per_milli) * nanos_per_milli);
}

size_t trace_limit() {
  return flags.max_stack_trace_depth > 0 ? static_cast<size_t>(flags.max_stack_trace_depth) : SIZE_MAX;
}

using Stack = std::optional<std::vector<CodePosition>>;

// Nothing for a thread that is not alive.
std::vector<Stack> capture_stacks(Thread& thread, Handle<ObjectArray> targets) {
  std::vector<Stack> stacks(targets->length());
  StoppedWorld world{thread};
  for (int32_t i = 0; i < targets->length(); i++) {
    Ref<ThreadObject> target = targets->get<ThreadObject>(i);
    if (target && target->thread()) stacks[i] = capture_frames(*target->thread(), trace_limit());
  }
  return stacks;
}

Result<Ref<ObjectArray>> dump_threads(Thread& thread, Handle<ObjectArray> targets) {
  if (!targets) return thread.raise<NullPointerException>();
  NoUnloading no_unloading;
  if (targets->length() == 0) return thread.raise<IllegalArgumentException>();
  std::vector<Stack> stacks = capture_stacks(thread, targets);
  Class* trace_type = TRY(array_class_of(thread, *TRY(StackTraceElement::java_class.load(thread))));
  return make_array(thread, *trace_type, stacks.size(), [&](size_t i) -> Result<Ref<ObjectArray>> {
    return stacks[i] ? make_stack_trace(thread, *stacks[i]) : nullptr;
  });
}

// Nothing unless the thread is a live platform thread, or mounted.
Stack capture_stack(Thread& thread, Handle<ThreadObject> target) {
  StoppedWorld world{thread};
  if (target->thread()) return capture_frames(*target->thread(), trace_limit());
  for (Thread* carrier : world.threads()) {
    if (carrier->thread_object == target.get() && carrier->continuation)
      return capture_frames(*carrier, trace_limit(), true);
  }
  return std::nullopt;
}

Result<Ref<ObjectArray>> stack_trace(Thread& thread, Handle<ThreadObject> target) {
  NoUnloading no_unloading;
  Stack stack = capture_stack(thread, target);
  return stack ? make_stack_trace(thread, *stack) : nullptr;
}

}  // namespace

CARAFE_EXPORT jobject JVM_CurrentThread(JNIEnv* env, jclass) { return enter<current_thread>(env); }
CARAFE_EXPORT void JVM_StartThread(JNIEnv* env, jobject target) { enter<start_thread>(env, target); }
CARAFE_EXPORT void JVM_StopThread(JNIEnv* env, jobject target, jobject exception) {
  enter<stop_thread>(env, target, exception);
}
CARAFE_EXPORT void JVM_SuspendThread(JNIEnv* env, jobject target) { enter<suspend>(env, target); }
CARAFE_EXPORT void JVM_ResumeThread(JNIEnv* env, jobject target) { enter<resume_thread>(env, target); }
CARAFE_EXPORT void JVM_Interrupt(JNIEnv* env, jobject target) { enter<interrupt_thread>(env, target); }
CARAFE_EXPORT void JVM_SetThreadPriority(JNIEnv* env, jobject target, jint priority) {
  enter<set_priority>(env, target, priority);
}
CARAFE_EXPORT void JVM_SetNativeThreadName(JNIEnv* env, jobject target, jstring name) {
  enter<set_native_name>(env, target, name);
}
CARAFE_EXPORT void JVM_Yield(JNIEnv*, jclass) { sched_yield(); }
CARAFE_EXPORT void JVM_Sleep(JNIEnv* env, jclass, jlong time) {
  jdk_has(Change::virtual_threads) ? enter<sleep_for>(env, time) : enter<sleep_millis>(env, time);
}
CARAFE_EXPORT void JVM_SleepNanos(JNIEnv* env, jclass, jlong nanos) { enter<sleep_for>(env, nanos); }
CARAFE_EXPORT jobject JVM_GetStackTrace(JNIEnv* env, jobject target) { return enter<stack_trace>(env, target); }
// The class library counts there with Unsafe. The first thread has the id before.
CARAFE_EXPORT jlong JVM_GetNextThreadIdOffset(JNIEnv*, jclass) {
  static int64_t next_id = jdk_has(Change::reserved_thread_ids) ? 4 : 2;
  return reinterpret_cast<jlong>(&next_id);
}
CARAFE_EXPORT jboolean JVM_HoldsLock(JNIEnv* env, jclass, jobject object) { return enter<holds_lock>(env, object); }
CARAFE_EXPORT jobjectArray JVM_GetAllThreads(JNIEnv* env, jclass) { return enter<all_threads>(env); }
CARAFE_EXPORT jobjectArray JVM_DumpThreads(JNIEnv* env, jclass, jobjectArray targets) {
  return enter<dump_threads>(env, targets);
}

CARAFE_EXPORT void Java_java_lang_Object_wait(JNIEnv* env, jobject object, jlong millis) {
  enter<wait_on_monitor>(env, object, millis);
}
CARAFE_EXPORT void Java_java_lang_Object_wait0(JNIEnv* env, jobject object, jlong millis) {
  enter<wait_on_monitor>(env, object, millis);
}
CARAFE_EXPORT void Java_java_lang_Object_notify(JNIEnv* env, jobject object) {
  enter<notify_monitor>(env, object, false);
}
CARAFE_EXPORT void Java_java_lang_Object_notifyAll(JNIEnv* env, jobject object) {
  enter<notify_monitor>(env, object, true);
}

}  // namespace carafe
