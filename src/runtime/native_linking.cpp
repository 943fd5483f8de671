#include "runtime/native_linking.h"

#include <dlfcn.h>

#include <climits>
#include <cstdlib>

#include "base/log.h"
#include "classfile/parsing/syntax.h"
#include "runtime/calls.h"
#include "runtime/events.h"
#include "runtime/loader.h"
#include "runtime/native_fence.h"
#include "runtime/strings.h"
#include "runtime/vm.h"

namespace carafe {
namespace {

constinit JavaMethod find_native{LoaderObject::java_class, "findNative",
                                 "(Ljava/lang/ClassLoader;Ljava/lang/String;)J"};
constinit JavaMethod find_restricted_native{
    LoaderObject::java_class, "findNative",
    "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;)J"};

Result<void*> find_function(Thread& thread, Method& method, const std::string& name) {
  if (name.empty()) return nullptr;
  Loader& loader = *method.holder->loader;
  if (loader.is_bootstrap()) {
    // This finds the VM's own natives too, as libjava depends on libjvm.
    static void* const libjava = open_jdk_library("java");
    if (void* code = dlsym(libjava, name.c_str())) return code;
  }
  // The class library cannot be asked before it has set up its properties.
  if (!vm.has_reached(VmPhase::library_ready)) return nullptr;
  Rooted text{thread, TRY(make_string(thread, name))};
  if (!jdk_has(Change::restricted_natives)) {
    return reinterpret_cast<void*>(TRY(call<int64_t>(thread, find_native, loader.object(), text)));
  }
  Rooted java_name{thread, TRY(make_string(thread, method.name()))};
  return reinterpret_cast<void*>(
      TRY(call<int64_t>(thread, find_restricted_native, loader.object(), mirror_of(*method.holder), text, java_name)));
}

Result<void*> find_in_libraries(Thread& thread, Method& method, const std::string& name) {
  void* code = TRY(find_function(thread, method, name));
  return code || !observer || name.empty() ? code : observer->find_agent_function(name.c_str());
}

Result<void*> find_by_both_names(Thread& thread, Method& method, std::string_view name) {
  Class& holder = *method.holder;
  if (void* code = TRY(find_in_libraries(thread, method, short_native_name(holder.name, name)))) return code;
  return find_in_libraries(thread, method, long_native_name(holder.name, name, method.descriptor()));
}

// An agent that wraps a native method gives the wrapper the method's name, and puts a prefix on the native one.
Method* find_wrapped_native(Method& wrapper) {
  for (Method& method : wrapper.holder->methods) {
    if (!method.is_native() || method.descriptor() != wrapper.descriptor()) continue;
    if (observer->unprefixed_name(method) == wrapper.name()) return &method;
  }
  return nullptr;
}

// The descriptor comes from native code, and may be anything.
std::string describe_method(Class& type, std::string_view name, std::string_view descriptor) {
  int slots = 0;
  if (Syntax(highest_supported_version).check_method_descriptor(descriptor, slots) != Syntax::Fault::none) {
    return format("{}.{}{}", type.external_name(), name, descriptor);
  }
  return source_method_name(type.external_name(), name, descriptor);
}

void set_native_code(Thread& thread, Method& method, void* code, std::string_view how) {
  if (observer && code) code = observer->binding_native(thread, method, code);
  if (is_logged(LogTopic::jni_resolve)) {
    log_line(LogTopic::jni_resolve,
             format("[{} native method {}.{}]", how, method.holder->external_name(), method.name()));
  }
  if (!method.holder->loader->is_privileged()) move_fence_to_stopper();
  store_release(method.native_code, code);
}

}  // namespace

Result<void*> link_native_method(Thread& thread, Method& method) {
  if (void* linked = load_acquire(method.native_code)) return linked;
  void* code = TRY(find_by_both_names(thread, method, method.name()));
  if (std::string_view name = !code && observer ? observer->unprefixed_name(method) : method.name();
      name != method.name()) {
    if (method.holder->find_declared_method(name, method.descriptor()))
      code = TRY(find_by_both_names(thread, method, name));
  }
  if (!code) return thread.raise<UnsatisfiedLinkError>("'{}'", method.external_name());
  set_native_code(thread, method, code, "Dynamic-linking");
  return method.native_code;
}

Result<void> bind_native_method(Thread& thread, Class& type, std::string_view name, std::string_view descriptor,
                                void* code) {
  Method* method = type.find_class_method(name, descriptor);
  if (!method) {
    return thread.raise<NoSuchMethodError>("Method '{}' name or signature does not match",
                                           describe_method(type, name, descriptor));
  }
  if (!method->is_native()) method = observer ? find_wrapped_native(*method) : nullptr;
  if (!method) {
    return thread.raise<NoSuchMethodError>("Method '{}' is not declared as native",
                                           describe_method(type, name, descriptor));
  }
  set_native_code(thread, *method, code, "Registering JNI");
  return {};
}

// By its real path, so that the library finds its own dependencies beside it.
void* open_jdk_library(std::string_view library) {
  std::string path = format("{}/lib/lib{}.so", vm.java_home, library);
  char real_path[PATH_MAX];
  void* handle = dlopen(realpath(path.c_str(), real_path) ? real_path : path.c_str(), RTLD_LAZY);
  if (!handle) fail_start_up(format("Unable to load native library: {}", dlerror()));
  return handle;
}

void* jdk_library_symbol(std::string_view library, const char* symbol) {
  void* address = dlsym(open_jdk_library(library), symbol);
  if (!address) fatal("The JDK's lib{}.so has no {}", library, symbol);
  return address;
}

}  // namespace carafe
