#include "libjvm/properties.h"

#include <dlfcn.h>
#include <unistd.h>

#include <climits>

namespace carafe {
namespace {

// Where Debian installs JNI libraries, after the JDK's own default.
constexpr std::string_view library_folders =
    "/usr/java/packages/lib:/usr/lib/x86_64-linux-gnu/jni:/lib/x86_64-linux-gnu:/usr/lib/x86_64-linux-gnu:"
    "/usr/lib/jni:/lib:/usr/lib";

std::string library_path() {
  const char* given = std::getenv("LD_LIBRARY_PATH");
  return given ? format("{}:{}", given, library_folders) : std::string(library_folders);
}

std::string without_last_names(std::string path, int count) {
  for (int level = 0; level < count; level++) {
    size_t end = path.find_last_not_of('/', path.rfind('/'));
    path.resize(end == std::string::npos ? 0 : end + 1);
  }
  return path;
}

// jlink and jpackage copy files out of java.home, and refuse those that are not the JDK's own.
std::string home_to_show(const Vm& vm) {
  const std::string* tool = vm.property("jdk.module.main");
  char modules[PATH_MAX];
  if (!tool || (*tool != "jdk.jlink" && *tool != "jdk.jpackage")) return vm.java_home;
  if (!realpath((vm.java_home + "/lib/modules").c_str(), modules)) return vm.java_home;
  return without_last_names(modules, 2);
}

bool compiles(const Flags& flags) { return flags.use_compiler && !flags.use_bytecode_interpreter; }

std::string_view execution_mode(const Flags& flags) {
  if (!compiles(flags)) return "interpreted mode";
  return flags.use_interpreter ? "mixed mode" : "compiled mode";
}

}  // namespace

std::string find_java_home() {
  Dl_info library{};
  CHECK(dladdr(reinterpret_cast<void*>(&find_java_home), &library) != 0);
  std::string path = library.dli_fname;
  if (char folder[PATH_MAX]; !path.starts_with('/') && getcwd(folder, sizeof folder))
    path = format("{}/{}", folder, path);
  return without_last_names(path, 3);
}

void add_vm_properties(const Flags& flags, Vm& vm) {
  auto set_default = [&](std::string_view key, std::string_view value) {
    if (!vm.property(key)) vm.set_property(key, value);
  };
  set_default("java.home", home_to_show(vm));
  set_default("java.class.path", "");
  set_default("java.library.path", library_path());
  set_default("java.vm.info", execution_mode(flags));

  const std::string* more = vm.property("sun.boot.library.path");
  vm.set_property("sun.boot.library.path", format("{}/lib{}", vm.java_home, more ? ':' + *more : ""));

  vm.set_property("java.vm.specification.name", "Java Virtual Machine Specification");
  vm.set_property("java.vm.specification.vendor", "Oracle Corporation");
  vm.set_property("java.vm.specification.version", std::to_string(jdk_release));
  vm.set_property("java.vm.name", vm_name);
  vm.set_property("java.vm.vendor", vm_vendor);
  // Libraries parse it as a version of the JDK.
  vm.set_property("java.vm.version", format("{}-carafe", jdk_release));
  vm.set_property("jdk.debug", "release");
  if (compiles(flags)) vm.set_property("sun.management.compiler", "Carafe 64-Bit Compiler");
  if (!vm.boot_class_path.empty()) vm.set_property("jdk.boot.class.path.append", vm.boot_class_path);
  // The class library takes -1 to mean the heap's bound.
  bool is_limited = vm.is_given("MaxDirectMemorySize");
  vm.set_property("sun.nio.MaxDirectMemorySize", is_limited ? std::to_string(flags.max_direct_memory_size) : "-1");
}

}  // namespace carafe
