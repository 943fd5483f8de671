// The three functions by which a launcher finds and creates the VM. A process can create one, once.
#include <cstdlib>
#include <memory>

#include "jni/entry.h"
#include "jni/invocation.h"
#include "libjvm/archive_options.h"
#include "libjvm/flag_effects.h"
#include "libjvm/options.h"
#include "libjvm/properties.h"
#include "libjvm/start_up.h"
#include "runtime/release.h"
#include "runtime/threads.h"
#include "tooling/attach/listener.h"
#include "tooling/class_watcher.h"
#include "tooling/jvmti/agents.h"
#include "warm/image/image.h"

namespace carafe {
namespace {

// The start of what JNI 1.1 had for JavaVMInitArgs. The launcher asks through it for the main thread's stack size.
struct OldInitArgs {
  jint version;
  char** properties;
  jint check_source;
  jint native_stack_size;
  jint java_stack_size;
};

bool has_modern_layout(jint version) { return is_supported_jni_version(version) && version != JNI_VERSION_1_1; }

bool add_from_environment(const char* variable, std::vector<Option>& options) {
  const char* text = secure_getenv(variable);
  if (!text || *text == '\0') return true;
  print_error("Picked up {}: {}\n", variable, text);
  std::optional<std::vector<std::string>> words = split_options(text);
  if (!words) {
    print_error("Unmatched quote in {}\n", variable);
    return false;
  }
  for (std::string& word : *words) options.push_back({.text = std::move(word), .origin = FlagOrigin::environment});
  return true;
}

void add_given(const JavaVMInitArgs& arguments, std::vector<Option>& options) {
  for (const JavaVMOption& option : std::span(arguments.options, std::max(arguments.nOptions, 0))) {
    std::string_view text = option.optionString;
    if (text == "exit") {
      vm.exit_hook = reinterpret_cast<void (*)(jint)>(option.extraInfo);
    } else if (text == "abort" || text == "vfprintf") {
      warn(format("Ignoring the {} hook: it is not implemented", text));
    } else {
      options.push_back({.text = std::string(text)});
    }
  }
}

bool read_options(const JavaVMInitArgs& arguments) {
  std::vector<Option> options;
  if (!add_from_environment("JAVA_TOOL_OPTIONS", options)) return false;
  add_given(arguments, options);
  if (!add_from_environment("_JAVA_OPTIONS", options)) return false;
  OptionReport report = apply_options(options, arguments.ignoreUnrecognized != 0, flags, vm);
  for (const std::string& warning : report.warnings) warn(warning);
  if (report.error) {
    print_error("{}\n", *report.error);
    return false;
  }
  if (report.answer) {
    print("{}", *report.answer);
    std::_Exit(0);
  }
  remember_settings(std::move(report.settings));
  std::optional<std::string> error = change_logs([&](LogOutputs& outputs) {
    outputs = std::move(report.logs);
    return std::optional<std::string>();
  });
  if (error) fail_start_up(*error);
  honor(read_archive_options(vm.arguments));
  return true;
}

// The launcher's last call makes the image, on a thread that has been attached as DestroyJavaVM attaches it.
JavaVM* image_making_vm() {
  static JNIInvokeInterface_ functions = *java_vm()->functions;
  static JavaVM instance{&functions};
  functions.DestroyJavaVM = [](JavaVM*) -> jint {
    char name[] = "DestroyJavaVM";
    JavaVMAttachArgs options{.version = JNI_VERSION_10, .name = name};
    void* env = nullptr;
    CHECK(java_vm()->AttachCurrentThread(&env, &options) == JNI_OK);
    Thread::current()->become_running();
    image::finish_making(*Thread::current());
    std::_Exit(0);
  };
  return &instance;
}

jint create(JavaVM** result, void** env, const JavaVMInitArgs& arguments) {
  static std::atomic<bool> is_claimed;
  if (!has_modern_layout(arguments.version)) return JNI_EVERSION;
  if (is_claimed.exchange(true)) return vm.has_reached(VmPhase::destroyed) ? JNI_ERR : JNI_EEXIST;
  int64_t start_nanos = os::monotonic_nanos();
  if (!read_options(arguments)) {
    // The program may call again with better options.
    flags = {};
    std::destroy_at(&vm);
    std::construct_at(&vm);
    is_claimed = false;
    return JNI_EINVAL;
  }
  vm.start_nanos = start_nanos;
  vm.start_epoch_millis = os::epoch_millis();
  vm.java_home = find_java_home();
  if (std::optional<std::string> error = choose_release(vm.java_home)) fail_start_up(*error);
  add_vm_properties(flags, vm);
  obey_early_flags();
  jvmti::load_agents();
  vm.phase = VmPhase::starting;

  Thread& thread = start_vm();
  attach::allow_attaching(thread);
  start_watching_classes(thread);
  obey_late_flags();
  thread.become_safe();
  *result = flags.make_jdk_image ? image_making_vm() : java_vm();
  *env = thread.jni_env();
  return JNI_OK;
}

}  // namespace
}  // namespace carafe

CARAFE_EXPORT jint JNI_CreateJavaVM(JavaVM** result, void** env, void* arguments) {
  return carafe::create(result, env, *static_cast<JavaVMInitArgs*>(arguments));
}

CARAFE_EXPORT jint JNI_GetCreatedJavaVMs(JavaVM** buffer, jsize capacity, jsize* count) {
  using namespace carafe;
  bool exists = vm.has_reached(VmPhase::starting) && !vm.has_reached(VmPhase::destroyed);
  if (exists && capacity > 0) *buffer = java_vm();
  if (count) *count = exists ? 1 : 0;
  return JNI_OK;
}

CARAFE_EXPORT jint JNI_GetDefaultJavaVMInitArgs(void* arguments) {
  using namespace carafe;
  auto& old = *static_cast<OldInitArgs*>(arguments);
  if (has_modern_layout(old.version)) return JNI_OK;
  if (old.version == JNI_VERSION_1_1) {
    old.version = JNI_VERSION_1_2;
    old.java_stack_size = static_cast<jint>((flags.thread_stack_kib * kib) + stack_reserve);
  }
  return JNI_ERR;
}
