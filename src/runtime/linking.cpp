// Linking (JVMS 5.4): verification, and the loading constraints that overriding imposes. It changes nothing but the
// state, so threads may link a class at the same time, and a class that fails fails again.
#include "runtime/linking.h"

#include "base/flags.h"
#include "runtime/access.h"
#include "runtime/class_errors.h"
#include "runtime/class_loading.h"
#include "runtime/class_versions.h"
#include "runtime/events.h"
#include "runtime/initialization.h"
#include "runtime/loader_constraints.h"
#include "runtime/old_verifier.h"
#include "runtime/resolution.h"

namespace carafe {
namespace {

class LoadingHierarchy final : public ClassHierarchy {
 public:
  LoadingHierarchy(Thread& thread, Class& verified) : thread_(thread), verified_(verified) {}

  Result<bool> is_interface(std::string_view name) override { return TRY(load(name))->is_interface(); }

  Result<bool> is_subclass(std::string_view name, std::string_view ancestor) override {
    Class* wanted = TRY(load(ancestor));
    Class* type = TRY(load(name));
    return !wanted->is_interface() && type->is_subtype_of(*wanted);
  }

  bool is_superclass_of_verified(std::string_view name) override {
    for (const Class* super = verified_.super; super; super = super->super) {
      if (super->name == name) return true;
    }
    return false;
  }

  Result<bool> is_protected_elsewhere(std::string_view holder, NameAndType member) override {
    Class* type = TRY(load(holder));
    auto is_foreign = [&](const auto* found) {
      return found && found->is_protected() && !is_same_package(*found->holder, verified_);
    };
    return member.descriptor.starts_with('(') ? is_foreign(type->find_class_method(member.name, member.descriptor))
                                              : is_foreign(type->find_field(member.name, member.descriptor));
  }

 private:
  Result<Class*> load(std::string_view name) {
    if (name == verified_.file.name()) return &verified_;
    return load_class_for(thread_, verified_, name);
  }

  Thread& thread_;
  Class& verified_;
};

constexpr int first_version_with_stack_maps = 50;

constinit Verifiers plain_verifiers;
constinit Verifiers* linking_verifiers = &plain_verifiers;

Result<void> verify(Thread& thread, Class& type, Verifiers& verifiers) {
  bool is_trusted = (type.loader->is_bootstrap() || type.origin == ClassOrigin::jdk) && &type != candidate_version;
  if (!(is_trusted ? flags.verify_local : flags.verify_remote) || is_magic_accessor(type)) return {};
  // The VM wrote it.
  if ((type.file.hints & hint_injected) != 0 && !flags.verify_local) return {};
  if (type.file.major_version < first_version_with_stack_maps) return verifiers.infer_types(thread, type);
  LoadingHierarchy hierarchy(thread, type);
  ClassFileError error;
  if (verifiers.check_types(type, hierarchy, error).ok()) return {};
  if (type.file.major_version == first_version_with_stack_maps && !thread.pending_exception &&
      !error.has_malformed_stack_map) {
    return verifiers.infer_types(thread, type);
  }
  return raise_class_file_error(thread, error);
}

Result<void> constrain_override(Thread& thread, Method& own, Class& super) {
  Class& type = *own.holder;
  std::optional<std::string_view> name = constrain_loaders(own.descriptor(), *type.loader, *super.loader);
  if (!name) return {};
  return thread.raise<LinkageError>(
      "loader constraint violation for class {0}: when selecting overriding method '{1}' the class loader {2} of the "
      "selected method's type {0}, and the class loader {3} for its super type {4} have different Class objects for "
      "the type {5} used in the signature ({6}; {7})",
      type.external_name(), own.external_name(), type.loader->name_and_id(), super.loader->name_and_id(),
      super.external_name(), dotted(*name), describe_origin(type, true), describe_origin(super, true));
}

Result<void> constrain_implementing(Thread& thread, Class& type, Class& interface) {
  // Without a new interface, what the class does not declare is selected as in its superclass, which is linked.
  bool inherits_selections = type.secondary_count == type.super->secondary_count;
  for (Method& method : interface.methods) {
    if (method.dispatch_index == Method::not_dispatched) continue;
    auto has_same_key = [&](const MethodInfo& own) { return own.key == method.info->key; };
    if (inherits_selections && std::none_of(type.file.methods.begin(), type.file.methods.end(), has_same_key)) continue;
    if (!may_need_constraints(method.descriptor())) continue;
    Method* selected = select_method_quietly(method, type);
    if (!selected) continue;
    Class& holder = *selected->holder;
    if (&holder == &type && type.super->is_subtype_of(interface)) TRY(constrain_override(thread, *selected, interface));
    if (auto name = constrain_loaders(method.descriptor(), *holder.loader, *interface.loader)) {
      return thread.raise<LinkageError>(
          "loader constraint violation in interface itable initialization for class {}: when selecting method '{}' the "
          "class loader {} for super interface {}, and the class loader {} of the selected method's {}, {} have "
          "different Class objects for the type {} used in the signature ({}; {})",
          type.external_name(), method.external_name(), interface.loader->name_and_id(), interface.external_name(),
          holder.loader->name_and_id(), kind_name(holder), holder.external_name(), dotted(*name),
          describe_origin(interface, true), describe_origin(holder, true));
    }
  }
  return {};
}

// Whether everything that could implement a method of the interface has the interface's loader, or is Object. The rest
// of "java/" does not count, as its descriptors name classes in "javax/", which any loader may define.
bool stays_within_loader(const Class& type, const Class& interface) {
  auto is_within = [&](const Class& other) { return other.loader == interface.loader || !other.super; };
  for (const Class* super = &type; super; super = super->super) {
    if (!is_within(*super)) return false;
  }
  std::span secondaries(type.secondaries, type.secondary_count);
  return std::all_of(secondaries.begin(), secondaries.end(),
                     [&](const SecondarySuper& secondary) { return is_within(class_at(secondary.class_index)); });
}

Result<void> impose_constraints(Thread& thread, Class& type) {
  if (type.is_interface() || type.loader->is_bootstrap()) return {};
  for (uint32_t slot = 0; slot < type.super->virtual_slot_count; slot++) {
    Method& own = *type.dispatch_table()[slot];
    if (own.holder == &type) TRY(constrain_override(thread, own, *type.super->dispatch_table()[slot]->holder));
  }
  for (const SecondarySuper& secondary : std::span(type.secondaries, type.secondary_count)) {
    Class& super = class_at(secondary.class_index);
    if (super.is_interface() && !stays_within_loader(type, super)) TRY(constrain_implementing(thread, type, super));
  }
  return {};
}

}  // namespace

Result<void> Verifiers::check_types(Class& type, ClassHierarchy& hierarchy, ClassFileError& error) {
  return verify_by_type_checking(type.file, hierarchy, error);
}

Result<void> Verifiers::infer_types(Thread& thread, Class& type) { return verify_by_type_inference(thread, type); }

void link_with(Verifiers& verifiers) { linking_verifiers = &verifiers; }

Result<void> verify_class(Thread& thread, Class& type) { return verify(thread, type, plain_verifiers); }

Result<void> link_class(Thread& thread, Class& type) {
  if (type.is_linked()) return {};
  // Linking shows only in the classes that it loads, but the old verifier and agents may run Java code.
  if (thread.is_quiet && (observer || type.file.major_version <= first_version_with_stack_maps)) return Thrown{};
  TRY(thread.check_stack());
  if (type.super) TRY(link_class(thread, *type.super));
  for (Class* interface : type.interfaces) TRY(link_class(thread, *interface));
  TRY(verify(thread, type, *linking_verifiers));
  TRY(impose_constraints(thread, type));
  ClassState expected = ClassState::loaded;
  bool is_first = std::atomic_ref(type.state).compare_exchange_strong(expected, ClassState::linked);
  if (is_first && observer) observer->class_linked(thread, type);
  return {};
}

}  // namespace carafe
