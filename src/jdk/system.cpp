// What the class library asks about the process: time, processors, properties, libraries and the way out.
#include <dlfcn.h>

#include <cstdarg>
#include <mutex>

#include "base/cgroup.h"
#include "base/flags.h"
#include "jni/entry.h"
#include "jni/invocation.h"
#include "runtime/native_linking.h"
#include "runtime/vm.h"

namespace carafe {
namespace {

// Options and paths are in the platform's encoding, which libjava knows.
jstring platform_string(JNIEnv* env, std::string_view text) {
  static auto* const convert =
      reinterpret_cast<jstring (*)(JNIEnv*, const char*)>(jdk_library_symbol("java", "JNU_NewStringPlatform"));
  return convert(env, std::string(text).c_str());
}

jobjectArray platform_strings(JNIEnv* env, const std::vector<std::string_view>& texts) {
  jobjectArray array =
      env->NewObjectArray(static_cast<jsize>(texts.size()), env->FindClass("java/lang/String"), nullptr);
  for (jsize i = 0; array && static_cast<size_t>(i) < texts.size(); i++) {
    jstring string = platform_string(env, texts[i]);
    if (!string) return nullptr;
    env->SetObjectArrayElement(array, i, string);
    env->DeleteLocalRef(string);
  }
  return array;
}

Result<void> raise_unloadable(Thread& thread, const char* path, const char* reason) {
  return thread.raise<UnsatisfiedLinkError>("{}: {}", path, reason);
}

}  // namespace

CARAFE_EXPORT jlong JVM_CurrentTimeMillis(JNIEnv*, jclass) { return os::epoch_millis(); }
CARAFE_EXPORT jlong JVM_NanoTime(JNIEnv*, jclass) { return os::monotonic_nanos(); }

// The time since `offset`, or -1 to ask for an offset that is within 2^32 seconds of now.
CARAFE_EXPORT jlong JVM_GetNanoTimeAdjustment(JNIEnv*, jclass, jlong offset) {
  constexpr int64_t reach = int64_t{1} << 32;
  int64_t now = os::epoch_nanos();
  int64_t seconds = now / nanos_per_second;
  if (offset <= seconds - reach || offset >= seconds + reach) return -1;
  return now - (offset * nanos_per_second);
}

CARAFE_EXPORT jint JVM_ActiveProcessorCount() { return available_processors(); }
CARAFE_EXPORT jboolean JVM_IsUseContainerSupport() { return flags.use_container_support; }
// Whether a control group keeps some of the machine from the process.
CARAFE_EXPORT jboolean JVM_IsContainerized() {
  return os::Cgroup::own().memory_limit() || os::Cgroup::own().processors();
}
CARAFE_EXPORT jboolean JVM_IsStaticallyLinked() { return JNI_FALSE; }
CARAFE_EXPORT jboolean JVM_IsPreviewEnabled() { return vm.enables_preview; }
CARAFE_EXPORT jboolean JVM_IsFinalizationEnabled(JNIEnv*) { return flags.finalization; }
// Only a flight recorder would count these.
CARAFE_EXPORT void JVM_ReportFinalizationComplete(JNIEnv*, jobject) {}
CARAFE_EXPORT jboolean JVM_PrintWarningAtDynamicAgentLoad() { return !vm.is_given("EnableDynamicAgentLoading"); }
CARAFE_EXPORT jboolean JVM_SupportsCX8() { return std::atomic<int64_t>::is_always_lock_free; }

// Keys and values in turn.
CARAFE_EXPORT jobjectArray JVM_GetProperties(JNIEnv* env) {
  std::vector<std::string_view> texts;
  for (const SystemProperty& property : vm.properties) texts.insert(texts.end(), {property.key, property.value});
  return platform_strings(env, texts);
}

CARAFE_EXPORT jobjectArray JVM_GetVmArguments(JNIEnv* env) {
  return platform_strings(env, {vm.arguments.begin(), vm.arguments.end()});
}

CARAFE_EXPORT jobject JVM_InitAgentProperties(JNIEnv* env, jobject properties) {
  std::string arguments;
  for (const std::string& argument : vm.arguments) arguments += (arguments.empty() ? "" : " ") + argument;
  const std::string* command = vm.property("sun.java.command");
  const SystemProperty added[] = {
      {"sun.java.command", command ? *command : ""}, {"sun.jvm.flags", ""}, {"sun.jvm.args", arguments}};
  jmethodID set = env->GetMethodID(env->GetObjectClass(properties), "setProperty",
                                   "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/Object;");
  for (const auto& [key, value] : added) {
    env->CallObjectMethod(properties, set, platform_string(env, key), platform_string(env, value));
  }
  return properties;
}

// Where tools look for a VM's files, whatever java.io.tmpdir says.
CARAFE_EXPORT jstring JVM_GetTemporaryDirectory(JNIEnv* env) { return platform_string(env, "/tmp"); }
CARAFE_EXPORT char* JVM_NativePath(char* path) { return path; }

// Everything that must precede the exit happens in JVM_Halt, after the shutdown hooks.
CARAFE_EXPORT void JVM_BeforeHalt() {}
CARAFE_EXPORT void JVM_Halt(jint status) { enter_current<halt_vm>(status); }

CARAFE_EXPORT void* JVM_LoadLibrary(const char* path, jboolean throws) {
  void* library = dlopen(path, RTLD_LAZY);
  if (!library && throws) enter_current<raise_unloadable>(path, dlerror());
  return library;
}

CARAFE_EXPORT void* JVM_LoadZipLibrary() { return open_jdk_library("zip"); }
CARAFE_EXPORT void JVM_UnloadLibrary(void* library) { dlclose(library); }
CARAFE_EXPORT void* JVM_FindLibraryEntry(void* library, const char* name) { return dlsym(library, name); }
CARAFE_EXPORT jboolean JVM_IsSupportedJNIVersion(jint version) { return is_supported_jni_version(version); }

// libzip guards its files with these.
CARAFE_EXPORT void* JVM_RawMonitorCreate() { return new std::recursive_mutex; }
CARAFE_EXPORT void JVM_RawMonitorDestroy(std::recursive_mutex* monitor) { delete monitor; }
CARAFE_EXPORT void JVM_RawMonitorExit(std::recursive_mutex* monitor) { monitor->unlock(); }
CARAFE_EXPORT jint JVM_RawMonitorEnter(std::recursive_mutex* monitor) {
  monitor->lock();
  return 0;
}

// Unlike vsnprintf, gives -1 if the text does not fit.
CARAFE_EXPORT int jio_vsnprintf(char* buffer, size_t size, const char* pattern, va_list arguments) {
  if (static_cast<ptrdiff_t>(size) <= 0) return -1;
  int length = std::vsnprintf(buffer, size, pattern, arguments);
  return static_cast<size_t>(length) < size ? length : -1;
}

CARAFE_EXPORT int jio_snprintf(char* buffer, size_t size, const char* pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  int length = jio_vsnprintf(buffer, size, pattern, arguments);
  va_end(arguments);
  return length;
}

CARAFE_EXPORT int jio_vfprintf(std::FILE* stream, const char* pattern, va_list arguments) {
  return std::vfprintf(stream, pattern, arguments);
}

CARAFE_EXPORT int jio_fprintf(std::FILE* stream, const char* pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  int length = jio_vfprintf(stream, pattern, arguments);
  va_end(arguments);
  return length;
}

}  // namespace carafe
