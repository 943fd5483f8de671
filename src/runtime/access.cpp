#include "runtime/access.h"

#include "base/hash_map.h"
#include "runtime/allocation.h"
#include "runtime/modules.h"
#include "runtime/resolution.h"
#include "runtime/strings.h"

namespace carafe {
namespace {

std::mutex nest_errors_mutex;
HashMap<const Class*, std::string> nest_errors;

Module& module_of(const Class& type) { return *type.package->module; }

std::string name_module(const Module& module) {
  if (module.is_named()) return format("module {}", module.name);
  return format("unnamed module @0x{:x}", identity_hash(*module.object));
}

// The version of one of the JDK's own modules would only be noise.
bool shows_version(const Module& module) {
  bool is_in_image = module.location.starts_with("jrt:/java.") || module.location.starts_with("jrt:/jdk.");
  return !module.version.empty() && &module != &java_base_module() && !(is_in_image && module.loader->is_privileged());
}

std::string describe_place(const Class& type, bool with_parent_loader) {
  const Module& module = module_of(type);
  std::string place = module.is_named() ? format("module {}", module.name) : "unnamed module";
  if (shows_version(module)) place += format("@{}", module.version);
  place += " of loader " + type.loader->name_and_id();
  if (with_parent_loader && !type.loader->is_built_in()) {
    place += ", parent loader " + Loader::of(type.loader->object()->parent()).name_and_id();
  }
  return place;
}

bool lists_nest_member(const Class& host, const Class& member) {
  std::optional<Bytes> attribute = host.file.find_attribute(host.file.attributes, "NestMembers");
  IndexList members = attribute ? IndexList(attribute->data()) : IndexList();
  for (size_t i = 0; i < members.size(); i++) {
    if (host.file.class_name(members[i]) == member.name) return true;
  }
  return false;
}

// Empty if the host is in order.
std::string_view find_fault_of_host(const Class& host, const Class& member) {
  if (!is_same_package(host, member)) return "types are in different packages";
  if (!host.has_class_file()) return "host is not an instance class";
  return lists_nest_member(host, member) ? "" : "current type is not listed as a nest member";
}

Class* reject_host(Class& type, std::string reason) {
  std::scoped_lock lock(nest_errors_mutex);
  nest_errors[&type] = std::move(reason);
  type.lifetime->when_unloaded([&type] { nest_errors.erase(&type); });
  return &type;
}

Result<Class*> find_nest_host(Thread& thread, Class& type) {
  std::optional<Bytes> attribute;
  if (type.has_class_file()) attribute = type.file.find_attribute(type.file.attributes, "NestHost");
  if (!attribute) return &type;
  uint16_t index = read_u2(attribute->data());
  Result<Class*> resolved = resolve_class(thread, type, index);
  if (!resolved.ok()) {
    if (thread.is_quiet || thread.has_pending<VirtualMachineError>()) return Thrown{};
    Ref<Throwable> error = thread.take_exception();
    std::string detail = error->detail_message() ? ": " + to_modified_utf8(error->detail_message()) : "";
    return reject_host(type, format("Nest host resolution of {} with host {} failed: {}{}", type.external_name(),
                                    type.file.class_name(index), error->type().external_name(), detail));
  }
  Class& host = *resolved.value();
  std::string_view fault = find_fault_of_host(host, type);
  if (fault.empty()) return &host;
  return reject_host(
      type, format("Type {} (loader: {}) is not a nest member of type {} (loader: {}): {}", type.external_name(),
                   type.loader->name_and_id(), host.external_name(), host.loader->name_and_id(), fault));
}

bool is_subclass(const Class& type, const Class& super) {
  return &type == &super || (!super.is_interface() && type.is_subtype_of(super));
}

}  // namespace

bool is_same_package(const Class& first, const Class& second) { return first.package == second.package; }

bool is_magic_accessor(const Class& type) {
  // It extends Object, so it is second in the display of all its subclasses.
  uint32_t index = type.display[1] != 0 || !type.super ? type.display[1] : type.super->display[1];
  return index != 0 && class_at(index).name == "jdk/internal/reflect/MagicAccessorImpl" &&
         class_at(index).loader->is_bootstrap();
}

bool can_access_class(Class& accessor, Class& target) {
  Class& element = target.innermost_element();
  if (element.is_primitive() || is_same_package(accessor, element) || is_magic_accessor(accessor)) return true;
  if (!element.is_public()) return false;
  Module& from = module_of(accessor);
  Module& to = module_of(element);
  return &from == &to || (from.reads(to) && element.package->is_exported_to(from));
}

Result<void> check_class_access(Thread& thread, Class& accessor, Class& target) {
  if (can_access_class(accessor, target)) return {};
  Class& element = target.innermost_element();
  if (element.is_public()) return thread.raise<IllegalAccessError>("{}", explain_module_denial(accessor, element));
  return thread.raise<IllegalAccessError>("failed to access class {} from class {} ({})", element.external_name(),
                                          accessor.external_name(), describe_origins(element, accessor));
}

std::string explain_module_denial(Class& accessor, Class& target) {
  std::string from = name_module(module_of(accessor));
  std::string to = name_module(module_of(target));
  std::string reason = module_of(accessor).reads(module_of(target))
                           ? format("{} does not export {} to {}", to, dotted(target.package->name), from)
                           : format("{} does not read {}", from, to);
  return format("class {} (in {}) cannot access class {} (in {}) because {}", accessor.external_name(), from,
                target.external_name(), to, reason);
}

Result<bool> can_access_member(Thread& thread, Class& accessor, Class& referenced, Class& holder, uint16_t access) {
  if ((access & acc_public) != 0 || &accessor == &holder || is_magic_accessor(accessor)) return true;
  if ((access & acc_protected) != 0 && is_subclass(accessor, holder) &&
      ((access & acc_static) != 0 || &referenced == &holder || is_subclass(accessor, referenced) ||
       is_subclass(referenced, accessor))) {
    return true;
  }
  if ((access & acc_private) == 0) return is_same_package(accessor, holder);
  Class* own_host = TRY(nest_host_of(thread, accessor));
  return own_host == TRY(nest_host_of(thread, holder));
}

Result<Class*> nest_host_of(Thread& thread, Class& type) {
  if (!load_acquire(type.nest_host)) store_release(type.nest_host, TRY(find_nest_host(thread, type)));
  return type.nest_host;
}

std::string explain_nest_errors(Class& first, Class& second) {
  std::scoped_lock lock(nest_errors_mutex);
  std::string text;
  for (const Class* type : {&first, &second}) {
    if (auto found = nest_errors.find(type); found != nest_errors.end())
      text += (text.empty() ? "" : ", ") + found->second;
  }
  return text.empty() ? text : format(", ({})", text);
}

std::string_view kind_name(const Class& type) {
  if (type.is_interface()) return "interface";
  return type.is_abstract() && type.has_class_file() ? "abstract class" : "class";
}

std::string describe_origin(Class& type, bool with_parent_loader) {
  return format("{} is in {}", type.external_name(), describe_place(type, with_parent_loader));
}

std::string describe_origins(Class& first, Class& second, bool with_parent_loader) {
  if (&module_of(first) != &module_of(second)) {
    return format("{}; {}", describe_origin(first, with_parent_loader), describe_origin(second, with_parent_loader));
  }
  return format("{} and {} are in {}", first.external_name(), second.external_name(),
                describe_place(second, with_parent_loader));
}

}  // namespace carafe
