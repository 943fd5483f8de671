// The functions that list modules and change them. The class library makes the changes.
#include "runtime/modules.h"

#include "runtime/calls.h"
#include "runtime/garbage_collection.h"
#include "runtime/strings.h"
#include "tooling/jvmti/functions.h"

namespace carafe::jvmti {
namespace {

struct Modules : Object {
  JAVA_CLASS("jdk/internal/module/Modules");
  JAVA_METHOD(add_reads, "addReads", "(Ljava/lang/Module;Ljava/lang/Module;)V");
  JAVA_METHOD(add_exports, "addExports", "(Ljava/lang/Module;Ljava/lang/String;Ljava/lang/Module;)V");
  JAVA_METHOD(add_opens, "addOpens", "(Ljava/lang/Module;Ljava/lang/String;Ljava/lang/Module;)V");
  JAVA_METHOD(add_uses, "addUses", "(Ljava/lang/Module;Ljava/lang/Class;)V");
  JAVA_METHOD(add_provides, "addProvides", "(Ljava/lang/Module;Ljava/lang/Class;Ljava/lang/Class;)V");
};

template <typename... Args>
jvmtiError change(Call call, JavaMethod& method, const Args&... arguments) {
  if (carafe::call(call.thread, method, arguments...).ok()) return ok;
  return call.thread.has_pending<IllegalArgumentException>() ? JVMTI_ERROR_ILLEGAL_ARGUMENT : JVMTI_ERROR_INTERNAL;
}

// A module need have no class loaded and no package, so only the heap knows them all.
jvmtiError get_all_modules(Call call, jint& count, jobject*& list) {
  std::vector<jobject> modules;
  for_each_object(call.thread, [&](Ref<Object> object) {
    if (!ModuleObject::java_class.has_instance(object)) return;
    Ref<ModuleObject> module = object.as<ModuleObject>();
    Ref<LoaderObject> loader = module->loader().as<LoaderObject>();
    Ref<ModuleObject> unnamed =
        loader ? loader->unnamed_module() : *package_for(Loader::bootstrap(), "").module->object;
    bool is_defined = module->module() || module == unnamed;
    if (is_defined) modules.push_back(call.local(object));
  });
  return give_list(modules, count, list);
}

jvmtiError get_named_module(Call call, MaybeNull loader, std::string_view name, jobject& result) {
  if (loader && !LoaderObject::java_class.has_instance(loader.get())) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  Package* package = find_package(Loader::of(loader.get().as<LoaderObject>()), name);
  result = package && package->module->is_named() ? call.local(*package->module->object) : nullptr;
  return ok;
}

jvmtiError add_reads(Call call, Handle<ModuleObject> module, Handle<ModuleObject> other) {
  return change(call, Modules::add_reads, module, other);
}

template <JavaMethod& method>
jvmtiError open_package(Call call, Handle<ModuleObject> module, std::string_view name, Handle<ModuleObject> reader) {
  Rooted<String> package{call.thread, make_string(call.thread, name).value_or(nullptr)};
  return package ? change(call, method, module, package, reader) : JVMTI_ERROR_OUT_OF_MEMORY;
}

template <JavaMethod& method, typename... Classes>
jvmtiError add_service(Call call, Handle<ModuleObject> module, Classes... types) {
  if (!(types && ...)) return JVMTI_ERROR_NULL_POINTER;
  if (!(ClassMirror::java_class.has_instance(types.get()) && ...)) return JVMTI_ERROR_INVALID_CLASS;
  return change(call, method, module, types...);
}

jvmtiError is_modifiable_module(Call, Handle<ModuleObject>, jboolean& result) {
  result = JNI_TRUE;
  return ok;
}

constexpr jvmtiError (*add_uses)(Call, Handle<ModuleObject>, MaybeNull) = add_service<Modules::add_uses>;
constexpr jvmtiError (*add_provides)(Call, Handle<ModuleObject>, MaybeNull,
                                     MaybeNull) = add_service<Modules::add_provides>;

}  // namespace

void add_module_functions(Table& table) {
  table.GetAllModules = entry<get_all_modules>;
  table.GetNamedModule = entry<get_named_module>;
  table.AddModuleReads = entry<add_reads>;
  table.AddModuleExports = entry<open_package<Modules::add_exports>>;
  table.AddModuleOpens = entry<open_package<Modules::add_opens>>;
  table.AddModuleUses = entry<add_uses>;
  table.AddModuleProvides = entry<add_provides>;
  table.IsModifiableModule = entry<is_modifiable_module>;
}

}  // namespace carafe::jvmti
