// The functions about the environment and the VM as a whole: memory, properties, class paths, timers and names.
#include <sys/stat.h>

#include <algorithm>

#include "base/flags.h"
#include "jni/functions.h"
#include "runtime/boot_class_path.h"
#include "runtime/calls.h"
#include "runtime/log_options.h"
#include "runtime/release.h"
#include "runtime/strings.h"
#include "runtime/threads.h"
#include "runtime/vm.h"
#include "tooling/jvmti/debugging.h"
#include "tooling/jvmti/threads.h"

namespace carafe::jvmti {
namespace {

jvmtiError allocate(Environment&, jlong size, unsigned char*& memory) {
  if (size < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  memory = size == 0 ? nullptr : static_cast<unsigned char*>(std::malloc(size));
  return memory || size == 0 ? ok : JVMTI_ERROR_OUT_OF_MEMORY;
}

jvmtiError deallocate(Environment&, unsigned char* memory) {
  std::free(memory);
  return ok;
}

jvmtiError get_phase(Environment& environment, jvmtiPhase& phase) {
  phase = environment.phase();
  return ok;
}

jvmtiError get_version(Environment&, jint& version) {
  version = JVMTI_VERSION_INTERFACE_JVMTI | (jdk_release << JVMTI_VERSION_SHIFT_MAJOR);
  return ok;
}

jvmtiError get_location_format(Environment&, jvmtiJlocationFormat& result) {
  result = JVMTI_JLOCATION_JVMBCI;
  return ok;
}

jvmtiError stop_debugging(Call call) {
  clear_stopping_points(call);
  update_observations(call.thread);
  return ok;
}

jvmtiError dispose(Environment& environment) {
  environment.is_disposed = true;
  environment.capabilities = 0;
  return debugger && stage == Stage::live ? entry_detail::Invoker<stop_debugging>::run(environment) : ok;
}

jvmtiError get_local_storage(Environment& environment, void*& data) {
  data = environment.local_storage;
  return ok;
}

jvmtiError set_local_storage(Environment& environment, const void* data) {
  environment.local_storage = const_cast<void*>(data);
  return ok;
}

jvmtiError with_view(Call call, JavaThread target, FunctionRef<void(ThreadView&)> use) {
  return with_record(call.thread, target.get(), [&](ThreadRecord& record) { use(record.view(call.environment)); });
}

jvmtiError get_thread_storage(Call call, JavaThread target, void*& data) {
  return with_view(call, target, [&](ThreadView& view) { data = view.local_storage; });
}

jvmtiError set_thread_storage(Call call, JavaThread target, const void* data) {
  return with_view(call, target, [&](ThreadView& view) { view.local_storage = const_cast<void*>(data); });
}

jvmtiError get_error_name(Environment&, jvmtiError error, char*& name) {
  switch (error) {
#define X(word) \
  case JVMTI_ERROR_##word: name = copy_for_agent("JVMTI_ERROR_" #word); return ok;
#include "tooling/jvmti/errors.def"
#undef X
    default: return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  }
}

jvmtiError set_verbose(Environment&, jvmtiVerboseFlag flag, jboolean value) {
  switch (flag) {
    case JVMTI_VERBOSE_OTHER: return ok;
    case JVMTI_VERBOSE_GC: flags.print_gc = value != 0; return ok;
    case JVMTI_VERBOSE_CLASS: flags.trace_class_loading = value != 0; return ok;
    case JVMTI_VERBOSE_JNI: reconfigure_log(value != 0 ? "jni+resolve=debug" : "jni+resolve=off"); return ok;
  }
  return JVMTI_ERROR_ILLEGAL_ARGUMENT;
}

// There are no extensions.
template <typename Info>
jvmtiError list_extensions(Environment&, jint& count, Info*& list) {
  count = 0;
  list = nullptr;
  return ok;
}

jvmtiError set_extension_callback(Environment&, jint, jvmtiExtensionEvent) { return JVMTI_ERROR_ILLEGAL_ARGUMENT; }

jvmtiError get_properties(Environment&, jint& count, char**& keys) {
  return give_list(vm.properties, count, keys, [](const SystemProperty& each) { return copy_for_agent(each.key); });
}

jvmtiError get_property(Environment&, std::string_view key, char*& value) {
  const std::string* found = vm.property(key);
  if (!found) return JVMTI_ERROR_NOT_AVAILABLE;
  value = copy_for_agent(*found);
  return ok;
}

jvmtiError set_property(Environment&, std::string_view key, const char* value) {
  if (!vm.property(key) || key.starts_with("java.vm.")) return JVMTI_ERROR_NOT_AVAILABLE;
  if (value) vm.set_property(key, value);
  return ok;
}

void append_to_path(std::string_view key, std::string_view segment) {
  const std::string* path = vm.property(key);
  vm.set_property(key, path && !path->empty() ? format("{}:{}", *path, segment) : segment);
}

bool is_file(std::string_view path) {
  struct stat status{};
  return stat(std::string(path).c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

jvmtiError add_to_boot_search(Environment&, std::string_view segment) {
  if (stage == Stage::live) {
    return is_file(segment) && add_to_boot_class_path(std::string(segment)) ? ok : JVMTI_ERROR_ILLEGAL_ARGUMENT;
  }
  append_to_path("jdk.boot.class.path.append", segment);
  vm.boot_class_path = *vm.property("jdk.boot.class.path.append");
  return ok;
}

jvmtiError ask_system_loader_to_add(Call call, std::string_view segment) {
  if (!is_file(segment)) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  Method* append =
      vm.system_loader->type().find_class_method("appendToClassPathForInstrumentation", "(Ljava/lang/String;)V");
  if (!append) return JVMTI_ERROR_CLASS_LOADER_UNSUPPORTED;
  Rooted<String> path{call.thread, make_string(call.thread, segment).value_or(nullptr)};
  return path && carafe::call(call.thread, *append, vm.system_loader, path).ok() ? ok : JVMTI_ERROR_INTERNAL;
}

jvmtiError add_to_system_search(Environment& environment, std::string_view segment) {
  if (stage == Stage::live) {
    return entry_detail::Invoker<ask_system_loader_to_add>::run(environment, std::string(segment).c_str());
  }
  append_to_path("java.class.path", segment);
  return ok;
}

jvmtiError set_native_prefixes(Environment& environment, jint count, char** prefixes) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  if (count > 0 && (!prefixes || std::count(prefixes, prefixes + count, nullptr) != 0)) return JVMTI_ERROR_NULL_POINTER;
  std::scoped_lock lock(state_mutex());
  environment.native_prefixes.assign(prefixes, prefixes + count);
  return ok;
}

jvmtiError set_native_prefix(Environment& environment, const char* prefix) {
  return set_native_prefixes(environment, prefix ? 1 : 0, const_cast<char**>(&prefix));
}

template <jvmtiTimerKind kind>
jvmtiError get_timer_info(Environment&, jvmtiTimerInfo& info) {
  info = {.max_value = -1, .may_skip_forward = JNI_FALSE, .may_skip_backward = JNI_FALSE, .kind = kind};
  return ok;
}

jvmtiError get_time(Environment&, jlong& nanos) {
  nanos = os::monotonic_nanos();
  return ok;
}

jvmtiError get_processor_count(Environment&, jint& count) {
  count = available_processors();
  return ok;
}

jvmtiError get_jni_table(Call call, jniNativeInterface*& table) {
  table = new (allocate_for_agent<JniTable>(1)) JniTable(*static_cast<const JniTable*>(call.thread.jni_functions));
  return ok;
}

// Threads may still be reading the old one, so it is never freed.
jvmtiError set_jni_table(Call, const jniNativeInterface& table) {
  auto* copy = new JniTable(jni_table());
  *static_cast<jniNativeInterface*>(copy) = table;
  ThreadList::set_jni_functions(copy);
  return ok;
}

}  // namespace

void add_general_functions(Table& table) {
  table.Allocate = entry<allocate, any_phase>;
  table.Deallocate = entry<deallocate, any_phase>;
  table.GetPhase = entry<get_phase, any_phase>;
  table.GetVersionNumber = entry<get_version, any_phase>;
  table.GetJLocationFormat = entry<get_location_format, any_phase>;
  table.DisposeEnvironment = entry<dispose, any_phase>;
  table.GetEnvironmentLocalStorage = entry<get_local_storage, any_phase>;
  table.SetEnvironmentLocalStorage = entry<set_local_storage, any_phase>;
  table.GetThreadLocalStorage = entry<get_thread_storage, started>;
  table.SetThreadLocalStorage = entry<set_thread_storage, started>;
  table.GetErrorName = entry<get_error_name, any_phase>;
  table.SetVerboseFlag = entry<set_verbose, any_phase>;
  table.GetExtensionFunctions = entry<list_extensions<jvmtiExtensionFunctionInfo>, on_load_or_live>;
  table.GetExtensionEvents = entry<list_extensions<jvmtiExtensionEventInfo>, on_load_or_live>;
  table.SetExtensionEventCallback = entry<set_extension_callback, on_load_or_live>;
  table.GetSystemProperties = entry<get_properties, on_load_or_live>;
  table.GetSystemProperty = entry<get_property, on_load_or_live>;
  table.SetSystemProperty = entry<set_property, on_load>;
  table.AddToBootstrapClassLoaderSearch = entry<add_to_boot_search, on_load_or_live>;
  table.AddToSystemClassLoaderSearch = entry<add_to_system_search, on_load_or_live>;
  table.SetNativeMethodPrefix = entry<set_native_prefix, any_phase, Can::set_native_method_prefix>;
  table.SetNativeMethodPrefixes = entry<set_native_prefixes, any_phase, Can::set_native_method_prefix>;
  table.GetTimerInfo = entry<get_timer_info<JVMTI_TIMER_ELAPSED>, any_phase>;
  table.GetCurrentThreadCpuTimerInfo =
      entry<get_timer_info<JVMTI_TIMER_TOTAL_CPU>, started, Can::get_current_thread_cpu_time>;
  table.GetThreadCpuTimerInfo = entry<get_timer_info<JVMTI_TIMER_TOTAL_CPU>, live, Can::get_thread_cpu_time>;
  table.GetTime = entry<get_time, any_phase>;
  table.GetAvailableProcessors = entry<get_processor_count, any_phase>;
  table.GetJNIFunctionTable = entry<get_jni_table, started>;
  table.SetJNIFunctionTable = entry<set_jni_table, started>;
}

}  // namespace carafe::jvmti
