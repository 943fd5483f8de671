#include "runtime/class_loading.h"

#include "base/thread_owned.h"
#include "runtime/boot_class_path.h"
#include "runtime/calls.h"
#include "runtime/loader_constraints.h"
#include "runtime/monitors.h"
#include "runtime/release.h"
#include "runtime/strings.h"

namespace carafe {
namespace {

struct System : Object {
  JAVA_CLASS("java/lang/System");
  JAVA_FIELD(Ref<Object>, security_manager, "security");
};

struct ArrayName {
  size_t dimensions;
  Class* primitive;  // The innermost element is this, or else the class `element`.
  std::string_view element;
};

std::optional<ArrayName> parse_array_name(std::string_view name) {
  size_t dimensions = name.find_first_not_of('[');
  if (dimensions > max_dimensions) return std::nullopt;
  std::string_view element = name.substr(dimensions);
  BasicType type = basic_type_of(element[0]);
  if (element.size() == 1 && type != BasicType::reference && type != BasicType::void_) {
    return ArrayName{.dimensions = dimensions, .primitive = &primitive_class(type)};
  }
  if (element.size() < 3 || element[0] != 'L' || element[1] == '[' || element.back() != ';') return std::nullopt;
  return ArrayName{.dimensions = dimensions, .primitive = nullptr, .element = class_name_of(element)};
}

Result<Class*> load_array_class(Thread& thread, Loader& loader, std::string_view name, Handle<Object> domain) {
  std::optional<ArrayName> array = parse_array_name(name);
  if (!array) return nullptr;
  Class* type = array->primitive ? array->primitive : TRY(try_load_class(thread, loader, array->element, domain));
  for (size_t i = 0; type && i < array->dimensions; i++) type = TRY(array_class_of(thread, *type));
  return type;
}

Result<Class*> load_boot_class(Thread& thread, std::string_view name) {
  std::optional<BootClassBytes> found = find_boot_class(name);
  if (!found) return nullptr;
  return define_class(thread, Loader::bootstrap(),
                      {.bytes = found->bytes,
                       .name = name,
                       .source = found->source,
                       .bytes_persist = found->storage.empty(),
                       .may_lose_race = true});
}

Result<Class*> call_load_class(Thread& thread, Loader& loader, std::string_view name) {
  Rooted<String> java_name{thread, TRY(make_string(thread, dotted(name)))};
  auto mirror = TRY(call_virtual<Ref<ClassMirror>>(thread, LoaderObject::load_class, loader.object(), java_name));
  if (!mirror || mirror->mirrored->name != name || !mirror->mirrored->has_class_file() || mirror->mirrored->is_hidden) {
    return nullptr;
  }
  Class& type = *mirror->mirrored;
  Class& recorded = record_if_allowed(loader, type);
  if (&recorded != &type) return raise_constraint_violation(thread, loader, type, recorded);
  return &type;
}

Result<Class*> load_through_user_loader(Thread& thread, Loader& loader, std::string_view name) {
  if (loader.is_parallel_capable()) return call_load_class(thread, loader, name);
  MonitorLock lock(thread, loader.object());
  if (Class* loaded = loader.find_loaded(name)) return loaded;
  return call_load_class(thread, loader, name);
}

// The JDK's own loaders would only hand these on to the bootstrap loader, and nobody can see them do it.
Class* find_core_class(Loader& loader, std::string_view name) {
  if (!name.starts_with("java/") || !loader.is_built_in() || has_security_manager()) return nullptr;
  Class* type = Loader::bootstrap().find_loaded(name);
  return type ? &loader.record(*type) : nullptr;
}

Result<void> check_package_access(Thread& thread, Loader& loader, Class& type, Handle<Object> domain) {
  if (!domain || loader.is_bootstrap() || !has_security_manager() || type.mirror->protection_domain() == domain.get()) {
    return {};
  }
  if (thread.is_quiet) return Thrown{};
  // A security manager's own code may name the class that it is being asked about.
  auto& being_checked = thread_owned<std::vector<const Class*>, Loader>();
  if (std::find(being_checked.begin(), being_checked.end(), &type) != being_checked.end()) return {};
  being_checked.push_back(&type);
  Result<void> outcome = call(thread, LoaderObject::check_package_access, loader.object(), mirror_of(type), domain);
  being_checked.pop_back();
  return outcome;
}

}  // namespace

bool has_security_manager() {
  if (jdk_has(Change::no_security_manager)) return false;
  if (jdk_has(Change::no_security_manager)) return false;
  Class* system = System::java_class.if_loaded();
  return system && system->mirror.as<System>()->security_manager();
}

Result<Class*> try_load_class(Thread& thread, Loader& given_loader, std::string_view name, Handle<Object> domain) {
  // Reflection's loaders define one accessor each, and leave every name to their parent.
  Loader& loader = given_loader.is_reflection_loader() ? Loader::of(given_loader.object()->parent()) : given_loader;
  if (name.starts_with('[')) return load_array_class(thread, loader, name, domain);
  Class* type = loader.find_loaded(name);
  if (!type && !loader.is_bootstrap()) type = find_core_class(loader, name);
  if (!type) {
    if (thread.is_quiet) return Thrown{};
    type = TRY(loader.is_bootstrap() ? load_boot_class(thread, name) : load_through_user_loader(thread, loader, name));
  }
  if (type) TRY(check_package_access(thread, loader, *type, domain));
  return type;
}

Result<Class*> load_class(Thread& thread, Loader& loader, std::string_view name, Handle<Object> domain) {
  Result<Class*> loaded = try_load_class(thread, loader, name, domain);
  if (loaded.ok() && loaded.value()) return loaded;
  if (!loaded.ok() && !thread.has_pending<ClassNotFoundException>()) return loaded;
  Rooted<Throwable> cause{thread, thread.take_exception()};
  return thread.raise(NoClassDefFoundError::java_class, std::string(name), cause);
}

Result<Class*> load_class_for(Thread& thread, Class& accessor, std::string_view name) {
  Rooted<Object> domain{thread, accessor.mirror->protection_domain()};
  return load_class(thread, *accessor.loader, name, domain);
}

Result<Class*> load_type_for(Thread& thread, Class& accessor, std::string_view descriptor) {
  if (descriptor.size() == 1) return &primitive_class(basic_type_of(descriptor[0]));
  return load_class_for(thread, accessor, class_name_of(descriptor));
}

Class* find_loaded_class(Loader& loader, std::string_view name) {
  if (!name.starts_with('[')) return loader.find_loaded(name);
  std::optional<ArrayName> array = parse_array_name(name);
  if (!array) return nullptr;
  Class* type = array->primitive ? array->primitive : loader.find_loaded(array->element);
  for (size_t i = 0; type && i < array->dimensions; i++) type = load_acquire(type->array_of);
  return type;
}

}  // namespace carafe
