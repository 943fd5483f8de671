#include "runtime/supertype_checks.h"

#include "runtime/access.h"
#include "runtime/class_creation.h"
#include "runtime/class_errors.h"
#include "runtime/modules.h"
#include "runtime/release.h"

namespace carafe {
namespace {

Result<bool> permits(Thread& thread, const Class& super, const Class& type) {
  std::optional<Bytes> attribute = super.file.find_attribute(super.file.attributes, "PermittedSubclasses");
  if (!attribute) return true;
  if (super.package->module != type.package->module || (!type.is_public() && !is_same_package(super, type)))
    return false;
  IndexList permitted(attribute->data());
  for (size_t i = 0; i < permitted.size(); i++) {
    if (super.file.class_name(permitted[i]) == type.name) return true;
  }
  if (!jdk_has(Change::explained_sealing)) return false;
  return thread.raise<IncompatibleClassChangeError>(
      "Failed listed permitted subclass check: class {} is not a permitted subclass of {}", type.external_name(),
      super.external_name());
}

Result<void> check_supertype_access(Thread& thread, Class& type, Class& super) {
  if (can_access_class(type, super)) return {};
  bool is_interface = super.is_interface();
  if (super.is_public()) {
    return thread.raise<IllegalAccessError>("{} check failed: {}",
                                            is_interface ? "superinterface" : "superclass access",
                                            explain_module_denial(type, super));
  }
  std::string_view relation = super.is_abstract() ? "abstract superclass" : "superclass";
  return thread.raise<IllegalAccessError>("class {} cannot access its {} {} ({})", type.external_name(),
                                          is_interface ? "superinterface" : relation, super.external_name(),
                                          describe_origins(type, super));
}

Result<void> check_superclass(Thread& thread, Class& type) {
  Class& super = *type.super;
  auto refuse = [&](std::string_view relation, std::string_view suffix = "") {
    return thread.raise<IncompatibleClassChangeError>("class {} {} {}{}", type.external_name(), relation,
                                                      super.external_name(), suffix);
  };
  if (super.is_interface()) return refuse("has interface", " as super class");
  if (super.is_final()) return refuse("cannot inherit from final class");
  if (!TRY(permits(thread, super, type))) return refuse("cannot inherit from sealed class");
  // Its subclasses are exempt from all checks.
  if (is_magic_accessor(super) && !type.loader->is_bootstrap() && !type.loader->is_reflection_loader()) {
    return thread.raise<IllegalAccessError>("class {} loaded by {} cannot access jdk/internal/reflect superclass {}",
                                            type.external_name(), type.loader->name_and_id(), super.external_name());
  }
  return check_supertype_access(thread, type, super);
}

Result<void> check_final_methods(Thread& thread, const Class& type) {
  for (const Class* super = type.super; super; super = super->super) {
    for (const Method& inherited : super->methods) {
      if ((inherited.access() & (acc_final | acc_private | acc_static)) != acc_final) continue;
      for (const MethodInfo& own : type.file.methods) {
        if (own.key != inherited.info->key || (own.access & (acc_private | acc_static)) != 0) continue;
        if (type.file.utf8(own.name_index) != inherited.name() ||
            type.file.utf8(own.descriptor_index) != inherited.descriptor() || !can_override(inherited, type.package)) {
          continue;
        }
        return thread.raise<IncompatibleClassChangeError>("class {} overrides final method {}.{}{}",
                                                          type.external_name(), super->external_name(),
                                                          inherited.name(), inherited.descriptor());
      }
    }
  }
  return {};
}

}  // namespace

Result<void> check_supertypes(Thread& thread, Class& type) {
  if (type.super) TRY(check_superclass(thread, type));
  for (Class* interface : type.interfaces) {
    if (!TRY(permits(thread, *interface, type))) {
      return thread.raise<IncompatibleClassChangeError>("class {} cannot {} sealed interface {}", type.external_name(),
                                                        type.is_interface() ? "extend" : "implement",
                                                        interface->external_name());
    }
    TRY(check_supertype_access(thread, type, *interface));
  }
  return check_final_methods(thread, type);
}

}  // namespace carafe
