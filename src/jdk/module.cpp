// java.lang.Module, and the packages of the bootstrap loader. The class library keeps its own module graph, and tells
// the VM each change that bears on linking.
#include "base/hash_map.h"
#include "classfile/parsing/syntax.h"
#include "jni/entry.h"
#include "runtime/boot_class_path.h"
#include "runtime/modules.h"
#include "runtime/reflection.h"
#include "runtime/strings.h"

namespace carafe {
namespace {

constexpr size_t max_name_length = UINT16_MAX;

Result<void> check_is_module(Thread& thread, Handle<ModuleObject> object, std::string_view if_null) {
  if (!object) return thread.raise<NullPointerException>("{}", if_null);
  if (ModuleObject::java_class.has_instance(object.get())) return {};
  return thread.raise<IllegalArgumentException>("module is not an instance of type java.lang.Module");
}

Result<Module*> checked_module(Thread& thread, Handle<ModuleObject> object, std::string_view role,
                               std::string_view if_undefined) {
  if (!object) return thread.raise<NullPointerException>("{} is null", role);
  TRY(check_is_module(thread, object, ""));
  if (Module* module = module_of(object.get())) return module;
  return thread.raise<IllegalArgumentException>("{} {}", role, if_undefined);
}

Result<std::string> checked_package_name(Thread& thread, Ref<Object> text, std::string_view module_name,
                                         const Loader& loader) {
  if (!String::java_class.has_instance(text)) return thread.raise<IllegalArgumentException>("Bad package name");
  std::string name = slashed(to_modified_utf8(text.as<String>()));
  if (name.size() > max_name_length || !Syntax(highest_supported_version).is_class_name(name)) {
    return thread.raise<IllegalArgumentException>("Invalid package name: {} for module: {}", name, module_name);
  }
  if ((name == "java" || name.starts_with("java/")) && !loader.is_privileged() && module_name != "java.base") {
    return thread.raise<IllegalArgumentException>(
        "Class loader (instance of): {} tried to define prohibited package name: {}", loader.name_and_id(),
        dotted(name));
  }
  return name;
}

std::string text_or_empty(Handle<String> string) { return string ? to_modified_utf8(string.get()) : ""; }

Result<void> define(Thread& thread, Handle<ModuleObject> object, bool is_open, Handle<String> version,
                    Handle<String> location, Handle<ObjectArray> packages) {
  TRY(check_is_module(thread, object, "Null module object"));
  if (!object->name()) return thread.raise<NullPointerException>("Null module name");
  ModuleDefinition definition{.name = to_modified_utf8(object->name()),
                              .version = text_or_empty(version),
                              .location = text_or_empty(location),
                              .is_open = is_open};
  if (definition.name.empty() || definition.name.size() > max_name_length) {
    return thread.raise<IllegalArgumentException>("Invalid module name: {}", definition.name);
  }
  const Loader& loader = Loader::of(object->loader().as<LoaderObject>());
  if (loader.is_reflection_loader()) {
    return thread.raise<IllegalArgumentException>("Class loader is an invalid delegating class loader");
  }
  for (int32_t i = 0; packages && i < packages->length(); i++) {
    definition.packages.push_back(TRY(checked_package_name(thread, packages->get(i), definition.name, loader)));
  }
  return define_module(thread, object, definition);
}

Result<void> define_unnamed(Thread& thread, Handle<ModuleObject> object) {
  TRY(check_is_module(thread, object, "Null module object"));
  if (object->name()) {
    return thread.raise<IllegalArgumentException>("boot loader's unnamed module's java.lang.Module has a name");
  }
  if (object->loader()) return thread.raise<IllegalArgumentException>("Class loader must be the boot class loader");
  define_bootstrap_unnamed_module(thread, object);
  return {};
}

// Null if the module exports all its packages anyway. `role` is what messages call the module.
Result<Package*> package_to_export(Thread& thread, Handle<ModuleObject> from, Handle<String> package_name,
                                   std::string_view role = "from_module") {
  if (!package_name) return thread.raise<NullPointerException>("package is null");
  Module* module = TRY(checked_module(thread, from, role, "cannot be found"));
  if (!module->is_named() || module->is_open) return nullptr;
  std::string name = slashed(to_modified_utf8(package_name.get()));
  if (Package* package = find_package(*module->loader, name); package && package->module == module) return package;
  return thread.raise<IllegalArgumentException>("Package {} not found in {} {}", name, role, module->name);
}

Result<void> export_to_module(Thread& thread, Handle<ModuleObject> from, Handle<String> name, Handle<ModuleObject> to) {
  Module* reader = TRY(checked_module(thread, to, "to_module", "is invalid"));
  if (Package* package = TRY(package_to_export(thread, from, name))) package->export_to(*reader);
  return {};
}

Result<void> export_widely(Thread& thread, Handle<ModuleObject> from, Handle<String> name, Audience audience) {
  std::string_view role = audience == Audience::all ? "from_module" : "module";
  if (Package* package = TRY(package_to_export(thread, from, name, role))) package->export_to(audience);
  return {};
}

Result<void> add_read(Thread& thread, Handle<ModuleObject> from, Handle<ModuleObject> to) {
  Module* reader = TRY(checked_module(thread, from, "from_module", "is not valid"));
  reader->add_read(to ? TRY(checked_module(thread, to, "to_module", "is invalid")) : nullptr);
  return {};
}

// A system package is one of the bootstrap loader with a class that it found itself. Agents define others there.
std::optional<std::string> system_location(const Class& type) {
  if (!type.has_class_file() || !type.package || !type.package->module->loader->is_bootstrap()) return std::nullopt;
  if (!type.package->module->location.empty()) return std::string(type.package->module->location);
  const std::optional<BootClassBytes> found = find_boot_class(type.name);
  return found ? std::optional<std::string>(found->source) : std::nullopt;
}

Result<Ref<String>> system_package_location(Thread& thread, Ref<String> name) {
  const Package* package = find_package(Loader::bootstrap(), to_modified_utf8(name));
  if (!package) return nullptr;
  for (const Class* type : registered_classes()) {
    if (type->package != package) continue;
    if (const std::optional<std::string> location = system_location(*type)) return make_string(thread, *location);
  }
  return nullptr;
}

Result<Ref<ObjectArray>> system_package_names(Thread& thread) {
  HashSet<const Package*> listed;
  std::vector<std::string_view> names;
  for (const Class* type : registered_classes()) {
    if (listed.contains(type->package) || !system_location(*type) || type->package->name.empty()) continue;
    listed.insert(type->package);
    names.push_back(type->package->name);
  }
  return make_string_array(thread, names);
}

}  // namespace

CARAFE_EXPORT void JVM_DefineModule(JNIEnv* env, jobject module, jboolean is_open, jstring version, jstring location,
                                    jobjectArray packages) {
  enter<define>(env, module, is_open, version, location, packages);
}
CARAFE_EXPORT void JVM_SetBootLoaderUnnamedModule(JNIEnv* env, jobject module) { enter<define_unnamed>(env, module); }
CARAFE_EXPORT void JVM_AddModuleExports(JNIEnv* env, jobject from, jstring package, jobject to) {
  enter<export_to_module>(env, from, package, to);
}
CARAFE_EXPORT void JVM_AddModuleExportsToAll(JNIEnv* env, jobject from, jstring package) {
  enter<export_widely>(env, from, package, Audience::all);
}
CARAFE_EXPORT void JVM_AddModuleExportsToAllUnnamed(JNIEnv* env, jobject from, jstring package) {
  enter<export_widely>(env, from, package, Audience::all_unnamed);
}
CARAFE_EXPORT void JVM_AddReadsModule(JNIEnv* env, jobject from, jobject to) { enter<add_read>(env, from, to); }
CARAFE_EXPORT jstring JVM_GetSystemPackage(JNIEnv* env, jstring name) {
  return enter<system_package_location>(env, name);
}
CARAFE_EXPORT jobjectArray JVM_GetSystemPackages(JNIEnv* env) { return enter<system_package_names>(env); }

}  // namespace carafe
