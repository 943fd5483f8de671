#include "jni/invocation.h"

#include "runtime/calls.h"
#include "runtime/events.h"
#include "runtime/native_handles.h"
#include "runtime/release.h"
#include "runtime/threads.h"
#include "runtime/vm.h"

namespace carafe {
namespace {

struct Shutdown : Object {
  JAVA_CLASS("java/lang/Shutdown");
  JAVA_METHOD(run_hooks, "shutdown", "()V");
};

constexpr jint interface_type_mask = 0x70000000;
constexpr jint jvmti_interface = 0x30000000;

jint get_env(JavaVM*, void** env, jint version) {
  *env = nullptr;
  if ((version & interface_type_mask) == jvmti_interface) return tool_environment_maker(env, version);
  Thread* thread = Thread::current();
  // libjdwp's threads may still be at work when the VM dies, and end the process with an error if they are refused.
  if (!thread || !(vm.is_running() || is_agent_thread)) return JNI_EDETACHED;
  if (!is_supported_jni_version(version)) return JNI_EVERSION;
  *env = thread->jni_env();
  return JNI_OK;
}

Result<void> adopt(Thread& thread, const JavaVMAttachArgs* options) {
  // Version 1.1 had another structure.
  if (!options || !is_supported_jni_version(options->version) || options->version == JNI_VERSION_1_1) {
    return create_thread_object(thread, vm.main_thread_group, std::nullopt);
  }
  Rooted group{thread, options->group ? resolve_handle(options->group) : vm.main_thread_group.get()};
  return create_thread_object(thread, group, options->name ? std::optional<std::string>(options->name) : std::nullopt);
}

template <bool is_daemon>
jint attach(JavaVM*, void** env, void* options) {
  if (!vm.is_running()) return JNI_ERR;
  if (!Thread::current()) {
    Thread& thread = ThreadList::attach(is_daemon);
    thread.is_attached_by_jni = true;
    if (!adopt(thread, static_cast<JavaVMAttachArgs*>(options)).ok()) {
      thread.take_exception();
      ThreadList::detach(thread);
      return JNI_ERR;
    }
    if (observer) observer->thread_started(thread);
    thread.become_safe();
  }
  *env = Thread::current()->jni_env();
  return JNI_OK;
}

bool has_java_frames(Thread& thread) {
  RunningRegion running{thread};
  bool found = false;
  engine->walk_frames(thread, [&](const JavaFrame&) {
    found = true;
    return false;
  });
  return found;
}

jint detach(JavaVM*) {
  Thread* thread = Thread::current();
  if (!vm.is_running()) return JNI_ERR;
  if (!thread) return JNI_OK;
  if (has_java_frames(*thread)) return JNI_ERR;
  thread->become_running();
  ThreadList::detach(*thread);
  return JNI_OK;
}

jint destroy(JavaVM* self) {
  char name[] = "DestroyJavaVM";
  JavaVMAttachArgs options{.version = JNI_VERSION_10, .name = name};
  void* env = nullptr;
  if (jint status = attach<false>(self, &env, &options); status != JNI_OK) return status;
  Thread& thread = *Thread::current();
  if (has_java_frames(thread)) return JNI_ERR;

  thread.become_running();
  ThreadList::wait_for_others(thread);
  thread.take_exception();
  // Whoever registers a hook loads that class.
  if (Shutdown::java_class.if_loaded() && !call(thread, Shutdown::run_hooks).ok()) thread.take_exception();
  stop_vm(thread);
  thread.become_safe();
  vm.phase = VmPhase::destroyed;
  return JNI_OK;
}

constexpr JNIInvokeInterface_ invocation_functions{.DestroyJavaVM = destroy,
                                                   .AttachCurrentThread = attach<false>,
                                                   .DetachCurrentThread = detach,
                                                   .GetEnv = get_env,
                                                   .AttachCurrentThreadAsDaemon = attach<true>};

}  // namespace

JavaVM* java_vm() {
  static constinit JavaVM instance{&invocation_functions};
  return &instance;
}

bool is_supported_jni_version(jint version) {
  switch (version) {
    case JNI_VERSION_1_1:
    case JNI_VERSION_1_2:
    case JNI_VERSION_1_4:
    case JNI_VERSION_1_6:
    case JNI_VERSION_1_8:
    case JNI_VERSION_9:
    case JNI_VERSION_10: return true;
    case 19 << 16:
    case 20 << 16:
    case 21 << 16:
    case 24 << 16: return version <= newest_jni_version();
    default: return false;
  }
}

}  // namespace carafe
