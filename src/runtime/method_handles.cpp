#include "runtime/method_handles.h"

#include "base/hash_map.h"
#include "runtime/calls.h"
#include "runtime/class_creation.h"

namespace carafe {
namespace {

constexpr std::pair<std::string_view, Linker> linker_names[] = {
    {"invokeBasic", Linker::invoke_basic},          {"linkToStatic", Linker::link_to_static},
    {"linkToSpecial", Linker::link_to_special},     {"linkToVirtual", Linker::link_to_virtual},
    {"linkToInterface", Linker::link_to_interface}, {"linkToNative", Linker::link_to_native}};

std::mutex linkers_mutex;
// By name and descriptor.
HashMap<std::string, Method*> linkers;

bool may_declare_polymorphic_methods(const Class& type) {
  return (type.name == "java/lang/invoke/MethodHandle" || type.name == "java/lang/invoke/VarHandle") &&
         type.loader->is_bootstrap();
}

std::string_view erase_type(std::string_view descriptor) {
  switch (basic_type_of(descriptor[0])) {
    case BasicType::reference: return "Ljava/lang/Object;";
    case BasicType::boolean:
    case BasicType::byte:
    case BasicType::char_:
    case BasicType::short_: return "I";
    default: return descriptor;
  }
}

std::string erase_descriptor(std::string_view descriptor) {
  std::string erased = "(";
  for (std::string_view parameter : Parameters(descriptor)) erased += erase_type(parameter);
  return erased.append(")").append(erase_type(result_of(descriptor)));
}

Method* make_linker(const Method& declared, Linker kind, std::string_view descriptor) {
  auto* linker = Loader::bootstrap().make<LinkerMethod>();
  linker->holder = declared.holder;
  linker->info = declared.info;
  linker->linker = kind;
  linker->call_descriptor = Loader::bootstrap().copy_text(descriptor);
  linker->dispatch_index = Method::not_dispatched;
  describe_arguments(*linker);
  engine->link(*linker);
  return linker;
}

void set_member(Ref<MemberName> member, Class& holder, int32_t flags, ReferenceKind kind) {
  member->set_holder(holder.mirror);
  member->set_flags(flags | (static_cast<int32_t>(kind) << member_kind_shift));
}

}  // namespace

void fill_member_name(Ref<MemberName> member, Method& method, Class& referenced, bool dispatches) {
  Class* holder = method.holder;
  ReferenceKind kind = method.is_static() ? ReferenceKind::invoke_static : ReferenceKind::invoke_special;
  if (dispatches && method.can_be_overridden()) {
    bool is_interface_call = holder->is_interface() && referenced.is_interface();
    kind = is_interface_call ? ReferenceKind::invoke_interface : ReferenceKind::invoke_virtual;
    // The class library expects a virtual method to be a class's.
    if (holder->is_interface() && !is_interface_call) holder = &referenced;
  }
  int32_t flags = method.access() | (method.is_constructor() ? member_is_constructor : member_is_method);
  if (method.linker != Linker::none) flags &= ~acc_varargs;
  if (method.has_hint(hint_caller_sensitive)) flags |= member_is_caller_sensitive;
  set_member(member, *holder, flags, kind);
  member->set_target_method(&method);
}

void fill_member_name(Ref<MemberName> member, Field& field, bool is_setter) {
  using enum ReferenceKind;
  ReferenceKind getter = field.is_static() ? get_static : get_field;
  ReferenceKind setter = field.is_static() ? put_static : put_field;
  int32_t flags = field.access() | member_is_field | (field.is_trusted_final() ? member_is_trusted_final : 0);
  set_member(member, *field.holder, flags, is_setter ? setter : getter);
  member->set_target_field(&field);
}

bool is_signature_polymorphic(const Method& method) {
  return method.is_native() && (method.access() & acc_varargs) != 0 && may_declare_polymorphic_methods(*method.holder);
}

Method* find_signature_polymorphic(const Class& type, std::string_view name) {
  if (!may_declare_polymorphic_methods(type)) return nullptr;
  for (Method& method : type.methods) {
    if (is_signature_polymorphic(method) && method.name() == name) return &method;
  }
  return nullptr;
}

Result<Method*> find_linker(Thread& thread, Method& declared, std::string_view descriptor) {
  if (declared.name() == "linkToNative" && !jdk_has(Change::foreign_functions)) {
    return thread.raise<InternalError>("Carafe does not implement the incubating foreign linker");
  }
  for (auto [name, kind] : linker_names) {
    if (name != declared.name()) continue;
    std::string erased = erase_descriptor(descriptor);
    std::scoped_lock lock(linkers_mutex);
    Method*& linker = linkers[std::string(name) + erased];
    if (!linker) linker = make_linker(declared, kind, erased);
    return linker;
  }
  return nullptr;
}

Result<Method*> linker_target(Thread& thread, Linker linker, Ref<Object> first, Ref<Object> last) {
  if (linker != Linker::link_to_static && !first) return thread.raise<NullPointerException>();
  if (linker == Linker::invoke_basic) return first.as<MethodHandle>()->form()->entry()->target_method();
  Method* target = last.as<MemberName>()->target_method();
  if (linker == Linker::link_to_static || linker == Linker::link_to_special) return target;
  return select_method(thread, *target, first->type());
}

}  // namespace carafe
