// VirtualThread, Continuation and scoped values. The natives on the path of a switch have stubs of their own, in
// execution/x86_64/continuation_stubs.cpp, so only the bytecode interpreter calls their versions here.
#include "execution/interpreter/debugger.h"
#include "jni/entry.h"
#include "runtime/continuations.h"
#include "runtime/loader.h"
#include "runtime/monitors_unmounted.h"

namespace carafe {
namespace {

Handle<ThreadObject> carrier(Thread& thread) { return thread.object(); }
void set_current(Thread& thread, Ref<Object> object) { thread.thread_object = object; }
Ref<Object> cache(Thread& thread) { return thread.scoped_value_cache; }
void set_cache(Thread& thread, Ref<Object> cache) { thread.scoped_value_cache = cache; }

bool binds_scoped_values(const Method& method) {
  std::string_view holder = method.holder->name;
  return method.name() == "runWith" && method.holder->loader->is_bootstrap() &&
         (holder == "java/lang/ScopedValue$Carrier" || holder == "java/lang/Thread");
}

// After a StackOverflowError, which may have kept the class library from restoring them. Each runWith method keeps its
// first argument alive for this purpose.
Ref<Object> find_bindings(Thread& thread) {
  size_t depth = 0;
  Ref<Object> bindings;
  walk_current_frames(thread, [&](const JavaFrame& frame) {
    if (binds_scoped_values(*frame.method)) bindings = engine->reference_local(thread, depth, 1);
    depth++;
    return !bindings;
  });
  return bindings;
}

int32_t pinning_in_scope(Thread& thread, Unused, Ref<Object> scope) {
  for (const ContinuationEntry* entry = thread.continuation; entry; entry = entry->older) {
    Pinning reason = pinning_of(thread, *entry);
    if (reason == Pinning::none && engine->has_native_frames(thread, *entry)) reason = Pinning::native_frame;
    if (reason != Pinning::none || entry->object.as<ContinuationObject>()->scope() == scope)
      return static_cast<int32_t>(reason);
  }
  return 0;
}

void tell_debugger(Thread& thread, Handle<ThreadObject> target, VirtualThreadEvent event) {
  if (debugger) debugger->virtual_thread_moved(thread, target, event);
}

}  // namespace

CARAFE_EXPORT jobject JVM_CurrentCarrierThread(JNIEnv* env, jclass) { return enter<carrier>(env); }
CARAFE_EXPORT void JVM_SetCurrentThread(JNIEnv* env, jobject, jobject object) { enter<set_current>(env, object); }
CARAFE_EXPORT jobject JVM_ScopedValueCache(JNIEnv* env, jclass) { return enter<cache>(env); }
CARAFE_EXPORT void JVM_SetScopedValueCache(JNIEnv* env, jclass, jobject cache) { enter<set_cache>(env, cache); }
CARAFE_EXPORT jobject JVM_FindScopedValueBindings(JNIEnv* env, jclass) { return enter<find_bindings>(env); }
// Passing the object to a native method has done it.
CARAFE_EXPORT void JVM_EnsureMaterializedForStackWalk_func(JNIEnv*, jobject, jobject) {}

CARAFE_EXPORT jboolean JVM_IsContinuationsSupported() { return engine->has_continuations(); }
CARAFE_EXPORT void JVM_RegisterContinuationMethods(JNIEnv* env, jclass type) {
  register_natives(env, type, {native<pinning_in_scope>("isPinned0", "(Ljdk/internal/vm/ContinuationScope;)I")});
}

CARAFE_EXPORT jobject JVM_TakeVirtualThreadListToUnblock(JNIEnv* env, jclass) {
  return enter<take_threads_to_unblock>(env);
}

CARAFE_EXPORT void JVM_VirtualThreadStart(JNIEnv* env, jobject target) {
  enter<tell_debugger>(env, target, VirtualThreadEvent::started);
}
CARAFE_EXPORT void JVM_VirtualThreadEnd(JNIEnv* env, jobject target) {
  enter<tell_debugger>(env, target, VirtualThreadEvent::ending);
}
CARAFE_EXPORT void JVM_VirtualThreadMount(JNIEnv* env, jobject target, jboolean begins) {
  if (begins) enter<tell_debugger>(env, target, VirtualThreadEvent::mounting);
}
CARAFE_EXPORT void JVM_VirtualThreadUnmount(JNIEnv* env, jobject target, jboolean begins) {
  if (!begins) enter<tell_debugger>(env, target, VirtualThreadEvent::unmounted);
}

// These only tell agents and the flight recorder what a virtual thread does.
CARAFE_EXPORT void JVM_VirtualThreadHideFrames(JNIEnv*, jobject, jboolean) {}
CARAFE_EXPORT void JVM_VirtualThreadDisableSuspend(JNIEnv*, jclass, jboolean) {}
CARAFE_EXPORT void JVM_VirtualThreadPinnedEvent(JNIEnv*, jclass, jstring) {}

}  // namespace carafe
