// Enabling events, and posting them to the environments that want them.
#pragma once

#include "tooling/jvmti/functions.h"

namespace carafe::jvmti {

// False if no environment has ever enabled the event. It is the quick test before an event's arguments are made.
bool may_be_wanted(jvmtiEvent event);
// Whether the environment has a callback for it, has enabled it for all threads or for that one, and is in its phase.
bool wants(const Environment& environment, jvmtiEvent event, const Thread* thread);
// The events that some environment has enabled for the thread, or with null for all threads.
Bits enabled_events(const Thread* thread);

template <typename Callback>
Callback callback_of(const Environment& environment, jvmtiEvent event) {
  return reinterpret_cast<Callback>(environment.callbacks[event - JVMTI_MIN_EVENT_TYPE_VAL].load());
}

// The posting of events by a running thread. It holds their local references, and keeps a pending exception aside.
class Posting {
 public:
  explicit Posting(Thread& thread);
  Posting(const Posting&) = delete;
  ~Posting();

  jobject local(Ref<Object> object) { return make_local_handle(thread_, object); }
  jclass local(const Class& type) { return static_cast<jclass>(local(type.mirror)); }
  jthread self() { return local(thread_.thread_object); }

  // The arguments are those after the JNIEnv, and have exactly the callback's types.
  template <typename... Args>
  void post_to(Environment& environment, jvmtiEvent event, Args... arguments) {
    auto callback = callback_of<void (*)(jvmtiEnv*, JNIEnv*, Args...)>(environment, event);
    if (!callback || !wants(environment, event, &thread_)) return;
    {
      SafeRegion native(thread_);
      callback(&environment, environment.phase() == JVMTI_PHASE_PRIMORDIAL ? nullptr : thread_.jni_env(), arguments...);
    }
    thread_.take_exception();
    wait_while_suspended(thread_);
  }

  template <typename... Args>
  void post(jvmtiEvent event, Args... arguments) {
    for_each_environment([&](Environment& environment) { post_to(environment, event, arguments...); });
  }

 private:
  Thread& thread_;
  Rooted<Throwable> earlier_;
  LocalHandles handles_;
};

// For the events whose one argument is the current thread.
void post_for_thread(Thread& thread, jvmtiEvent event);
// For the events whose callbacks are given no JNIEnv and may not use the heap.
void post_without_thread(jvmtiEvent event);

}  // namespace carafe::jvmti
