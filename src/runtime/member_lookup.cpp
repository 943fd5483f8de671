#include "runtime/member_lookup.h"

#include "runtime/access.h"
#include "runtime/bytecode_errors.h"
#include "runtime/loader_constraints.h"
#include "runtime/method_handles.h"
#include "runtime/resolution.h"

namespace carafe {
namespace {

std::string name_method(const MemberReference& reference) {
  return source_method_name(reference.referenced.external_name(), reference.member.name, reference.member.descriptor);
}

template <typename Info>
Result<void> check_member_access(Thread& thread, const MemberReference& reference, const Member<Info>& member,
                                 FunctionRef<std::string()> describe) {
  if (!reference.accessor || !reference.checks_access) return {};
  Class& accessor = *reference.accessor;
  // An array's clone() is public.
  if (reference.referenced.is_array() && member.name() == "clone") return {};
  if (TRY(can_access_member(thread, accessor, reference.referenced, *member.holder, member.access()))) return {};
  return thread.raise<IllegalAccessError>(
      "class {} tried to access {}{}{}{} ({}){}", accessor.external_name(),
      (member.access() & acc_abstract) != 0 ? "abstract " : "", member.is_protected() ? "protected " : "",
      member.is_private() ? "private " : "", describe(), describe_origins(accessor, *member.holder),
      member.is_private() ? explain_nest_errors(accessor, *member.holder) : "");
}

std::optional<std::string_view> find_disagreement(const MemberReference& reference, const Class& holder) {
  if (!reference.accessor || !reference.imposes_constraints || is_magic_accessor(*reference.accessor)) return {};
  return constrain_loaders(reference.member.descriptor, *reference.accessor->loader, *holder.loader);
}

Result<void> impose_constraints(Thread& thread, const MemberReference& reference, const Method& method) {
  Class& holder = *method.holder;
  std::optional<std::string_view> name = find_disagreement(reference, holder);
  if (!name) return {};
  Class& accessor = *reference.accessor;
  return thread.raise<LinkageError>(
      "loader constraint violation: when resolving {} '{}' the class loader {} of the current class, {}, and the class "
      "loader {} for the method's defining class, {}, have different Class objects for the type {} used in the "
      "signature ({}; {})",
      reference.referenced.is_interface() ? "interface method" : "method", name_method(reference),
      accessor.loader->name_and_id(), accessor.name, holder.loader->name_and_id(), holder.name, *name,
      describe_origin(accessor, true), describe_origin(holder, true));
}

Result<void> check_class_kind(Thread& thread, const MemberReference& reference, ReferenceKind kind) {
  Class& referenced = reference.referenced;
  if (kind == ReferenceKind::invoke_virtual && referenced.is_interface()) {
    return thread.raise<IncompatibleClassChangeError>("Found interface {}, but class was expected",
                                                      referenced.external_name());
  }
  if (kind == ReferenceKind::invoke_interface && !referenced.is_interface()) {
    return thread.raise<IncompatibleClassChangeError>("Found class {}, but interface was expected",
                                                      referenced.external_name());
  }
  if (reference.names_interface && *reference.names_interface != referenced.is_interface()) {
    return thread.raise<IncompatibleClassChangeError>("Method '{}' must be {} constant", name_method(reference),
                                                      referenced.is_interface() ? "InterfaceMethodref" : "Methodref");
  }
  return {};
}

Result<Method*> look_up_method(Thread& thread, const MemberReference& reference, ReferenceKind kind) {
  TRY(check_class_kind(thread, reference, kind));
  auto [name, descriptor] = reference.member;
  Method* method = find_signature_polymorphic(reference.referenced, name);
  bool is_polymorphic = method != nullptr;
  if (!method) method = lookup_method(reference.referenced, name, descriptor);
  if (!method) return thread.raise<NoSuchMethodError>("'{}'", name_method(reference));
  TRY(check_member_access(thread, reference, *method, [&] { return format("method '{}'", method->external_name()); }));
  if (!is_polymorphic) TRY(impose_constraints(thread, reference, *method));

  if (method->is_static() == (kind == ReferenceKind::invoke_static)) return method;
  std::string_view expected = kind == ReferenceKind::invoke_static ? "Expected static" : "Expecting non-static";
  if (kind == ReferenceKind::invoke_interface) expected = "Expected instance not static";
  return thread.raise<IncompatibleClassChangeError>("{} method '{}'", expected, name_method(reference));
}

Result<void> check_special_reference(Thread& thread, const MemberReference& reference, const Method& resolved) {
  Class& referenced = reference.referenced;
  if (resolved.is_constructor() && resolved.holder != &referenced) {
    return thread.raise<NoSuchMethodError>("{}: method '{}' not found", referenced.external_name(),
                                           source_signature(resolved.name(), resolved.descriptor()));
  }
  Class* accessor = reference.accessor;
  if (accessor && referenced.is_interface() && accessor != &referenced && !is_magic_accessor(*accessor) &&
      std::find(accessor->interfaces.begin(), accessor->interfaces.end(), &referenced) == accessor->interfaces.end()) {
    return thread.raise<IncompatibleClassChangeError>(
        "Interface method reference: '{}', is in an indirect superinterface of {}", name_method(reference),
        accessor->external_name());
  }
  return {};
}

// What invokespecial runs (JVMS 6.5).
Result<LinkedCall> link_special(Thread& thread, const MemberReference& reference, Method& resolved) {
  TRY(check_special_reference(thread, reference, resolved));
  LinkedCall call{.method = &resolved, .dispatch = Dispatch::direct, .is_special = true};
  if (resolved.is_constructor()) return call;

  Class* accessor = reference.accessor;
  Class* start = &reference.referenced;
  if (accessor && accessor != start && !start->is_interface() && accessor->is_subtype_of(*start)) {
    start = accessor->super;
    // A static method does not hide the one that was resolved, which is the last that this can find.
    for (Class* from = start;; from = call.method->holder->super) {
      call.method = lookup_method(*from, resolved.name(), resolved.descriptor());
      if (!call.method->is_static()) break;
    }
    if (call.method != &resolved) TRY(impose_constraints(thread, reference, *call.method));
  }
  if (call.method->holder->is_interface() && call.method->holder != start) {
    TRY(check_default_conflict(thread, *start, reference.member));
  }
  if (call.method->is_abstract()) return thread.raise<AbstractMethodError>("'{}'", name_method(reference));
  if (accessor && accessor->is_interface()) call.receiver_bound = accessor;
  return call;
}

}  // namespace

std::vector<Method*> maximally_specific_methods(const Class& type, NameAndType member) {
  uint32_t key = member_key(member.name, member.descriptor);
  std::vector<Method*> found;
  for (const SecondarySuper& secondary : std::span(type.secondaries, type.secondary_count)) {
    Class& super = class_at(secondary.class_index);
    Method* method = super.is_interface() ? super.find_declared_method(key, member.name, member.descriptor) : nullptr;
    if (!method || method->dispatch_index == Method::not_dispatched) continue;
    auto hides_it = [&](const Method* other) { return other->holder->is_subtype_of(super); };
    if (std::any_of(found.begin(), found.end(), hides_it)) continue;
    std::erase_if(found, [&](const Method* other) { return super.is_subtype_of(*other->holder); });
    found.push_back(method);
  }
  return found;
}

Result<void> check_default_conflict(Thread& thread, const Class& type, NameAndType member) {
  std::vector<Method*> defaults = maximally_specific_methods(type, member);
  std::erase_if(defaults, [](const Method* method) { return method->is_abstract(); });
  if (defaults.size() < 2) return {};
  std::string names;
  for (const Method* method : defaults) names += format(" {}.{}", method->holder->name, method->name());
  return thread.raise<IncompatibleClassChangeError>("Conflicting default methods:{}", names);
}

Method* lookup_method(Class& type, std::string_view name, std::string_view descriptor) {
  Method* method = type.find_class_method(name, descriptor);
  // An interface inherits only the public instance methods of Object.
  if (method && (!type.is_interface() || method->holder == &type || (method->is_public() && !method->is_static()))) {
    return method;
  }
  std::vector<Method*> candidates = maximally_specific_methods(type, {.name = name, .descriptor = descriptor});
  for (Method* candidate : candidates) {
    if (!candidate->is_abstract()) return candidate;
  }
  return candidates.empty() ? nullptr : candidates[0];
}

Dispatch dispatch_of(const Method& method) {
  if (method.is_static()) return Dispatch::static_;
  if (!method.can_be_overridden()) return Dispatch::direct;
  return method.holder->is_interface() ? Dispatch::interface : Dispatch::virtual_;
}

Result<Field*> look_up_field(Thread& thread, const MemberReference& reference) {
  auto [name, descriptor] = reference.member;
  Field* field = reference.referenced.find_field(name, descriptor);
  if (!field && jdk_has(Change::described_missing_fields)) {
    return thread.raise<NoSuchFieldError>("Class {} does not have member field '{} {}'",
                                          reference.referenced.external_name(), source_type_name(descriptor), name);
  }
  if (!field) return thread.raise<NoSuchFieldError>("{}", name);
  Class& holder = *field->holder;
  TRY(check_member_access(thread, reference, *field,
                          [&] { return format("field {}.{}", holder.external_name(), field->name()); }));
  if (std::optional<std::string_view> type = find_disagreement(reference, holder)) {
    Class& accessor = *reference.accessor;
    return thread.raise<LinkageError>(
        "loader constraint violation: when resolving field \"{0}\" of type {1}, the class loader {2} of the current "
        "class, {3}, and the class loader {4} for the field's defining {5}, {6}, have different Class objects for type "
        "{1} ({7}; {8})",
        name, dotted(*type), accessor.loader->name_and_id(), accessor.external_name(), holder.loader->name_and_id(),
        kind_name(holder), holder.external_name(), describe_origin(accessor, true), describe_origin(holder, true));
  }
  return field;
}

Result<LinkedCall> look_up_call(Thread& thread, const MemberReference& reference, ReferenceKind kind) {
  Method* method = TRY(look_up_method(thread, reference, kind));
  if (kind == ReferenceKind::invoke_special) return link_special(thread, reference, *method);
  return LinkedCall{.method = method,
                    .receiver_bound = kind == ReferenceKind::invoke_interface ? &reference.referenced : nullptr,
                    .dispatch = dispatch_of(*method)};
}

}  // namespace carafe
