// Calling an ordinary typed function from native code, with JNI's conventions.
//
//   Result<bool> holds_lock(Thread& thread, Unused, Handle<Object> object);
//   CARAFE_EXPORT jboolean JVM_HoldsLock(JNIEnv* env, jclass c, jobject o) { return enter<holds_lock>(env, c, o); }
//
// The function runs in the running state. Its first parameter is the Thread&, and the others are converted:
//   from a jobject   Handle<T>, Ref<T>, Class& or Class* (from a mirror, which for Class* may be null), Unused
//   from the rest    by static_cast, so a jboolean may be taken as a bool
// It returns void, a Ref<T>, Handle<T> or Class* (each becomes a local reference), anything else (passed as it is), or
// a Result of those. When it throws, the exception stays pending and the caller gets zero.
//
// The natives that the VM implements itself are linked like any other, by their JNI names: libjava depends on this
// library, so a look-up there finds what is exported here. A class with many exports only its registerNatives:
//
//   CARAFE_EXPORT void Java_jdk_internal_perf_Perf_registerNatives(JNIEnv* env, jclass type) {
//     register_natives(env, type, {native<counter>("highResCounter", "()J"), ...});
//   }
#pragma once

#include <initializer_list>

#include "runtime/native_handles.h"

#define CARAFE_EXPORT extern "C" __attribute__((visibility("default")))

namespace carafe {

// A receiver or a class that the function has no use for.
struct Unused {};

namespace entry_detail {

// Lives until the function returns. `Jni` is the type that a native method receives.
template <typename T>
struct Argument {
  using Jni = std::conditional_t<std::is_same_v<T, bool>, jboolean, T>;
  template <typename From>
  Argument(Thread&, From from) : value(static_cast<T>(from)) {}
  T get() const { return value; }
  T value;
};

template <>
struct Argument<Unused> {
  using Jni = jobject;
  Argument(Thread&, jobject) {}
  static Unused get() { return {}; }
};

template <typename T>
struct Argument<Ref<T>> {
  using Jni = jobject;
  Argument(Thread&, jobject handle) : value(resolve_handle<T>(handle)) {}
  Ref<T> get() const { return value; }
  Ref<T> value;
};

// Rooted afresh, since a weak reference could be cleared while the function runs.
template <typename T>
struct Argument<Handle<T>> {
  using Jni = jobject;
  Argument(Thread& thread, jobject handle) : root(thread, resolve_handle<T>(handle)) {}
  Handle<T> get() const { return root; }
  Rooted<T> root;
};

template <>
struct Argument<Class&> : Argument<Ref<ClassMirror>> {
  using Argument<Ref<ClassMirror>>::Argument;
  Class& get() const { return *value->mirrored; }
};

template <>
struct Argument<Class*> : Argument<Ref<ClassMirror>> {
  using Argument<Ref<ClassMirror>>::Argument;
  Class* get() const { return value ? value->mirrored : nullptr; }
};

// Converts to jclass, jstring and the other kinds of jobject.
struct LocalReference {
  template <std::derived_from<_jobject> T>
  operator T*() const {
    return static_cast<T*>(handle);
  }
  jobject handle;
};

template <typename T>
T to_jni(Thread&, T value) {
  return value;
}
inline jboolean to_jni(Thread&, bool value) { return value ? JNI_TRUE : JNI_FALSE; }
template <typename T>
LocalReference to_jni(Thread& thread, Ref<T> value) {
  return {make_local_handle(thread, value)};
}
template <typename T>
LocalReference to_jni(Thread& thread, Handle<T> value) {
  return to_jni(thread, value.get());
}
inline LocalReference to_jni(Thread& thread, Class* type) { return to_jni(thread, type ? type->mirror : nullptr); }
inline void to_jni(Thread&, Result<void>) {}
template <typename T>
auto to_jni(Thread& thread, Result<T> result) {
  return to_jni(thread, std::move(result).value_or(T{}));
}

// Careless native code calls on with an exception pending. A function that may run Java code must not meet that one, so
// it is set aside, and comes back unless another is thrown.
template <typename R>
struct EarlierException {
  explicit EarlierException(Thread&) {}
};

template <typename T>
struct EarlierException<Result<T>> {
  explicit EarlierException(Thread& thread) : thread(thread), exception(thread, thread.take_exception()) {}
  ~EarlierException() {
    if (exception && !thread.pending_exception) thread.pending_exception = exception.get();
  }
  Thread& thread;
  Rooted<Throwable> exception;
};

template <auto function>
struct Entry;

template <typename R, typename... Types, R (*function)(Thread&, Types...)>
struct Entry<function> {
  template <typename... Args>
  static auto run(Thread& thread, Args... arguments) {
    static_assert(sizeof...(Args) == sizeof...(Types), "Pass one argument for each parameter after the thread.");
    RunningRegion running{thread};
    EarlierException<R> earlier{thread};
    if constexpr (std::is_void_v<R>) {
      function(thread, Argument<Types>(thread, arguments).get()...);
    } else {
      return to_jni(thread, function(thread, Argument<Types>(thread, arguments).get()...));
    }
  }

  // A LocalReference is returned just as a jobject is.
  static auto as_native(JNIEnv* env, typename Argument<Types>::Jni... arguments) {
    return run(Thread::of(env), arguments...);
  }
};

}  // namespace entry_detail

template <auto function, typename... Args>
auto enter(JNIEnv* env, Args... arguments) {
  return entry_detail::Entry<function>::run(Thread::of(env), arguments...);
}

// For the JVM_* functions that are given no JNIEnv. The calling thread is attached.
template <auto function, typename... Args>
auto enter_current(Args... arguments) {
  return entry_detail::Entry<function>::run(*Thread::current(), arguments...);
}

struct Native {
  const char* name;
  const char* descriptor;
  void* code;
};

// The parameter after the thread is the receiver, or the class of a static method.
template <auto function>
Native native(const char* name, const char* descriptor) {
  return {name, descriptor, reinterpret_cast<void*>(&entry_detail::Entry<function>::as_native)};
}

// Called in the safe state, as a native method starts. Leaves NoSuchMethodError pending if a method is missing.
void register_natives(JNIEnv* env, jclass type, std::initializer_list<Native> natives);

}  // namespace carafe
