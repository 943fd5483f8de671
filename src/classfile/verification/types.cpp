#include "classfile/verification/types.h"

namespace carafe::verification {

TypeTable::TypeTable(const ClassFile& file, ClassHierarchy& hierarchy)
    : file_(file),
      hierarchy_(hierarchy),
      types_by_name_(file.constant_count() / 4),
      classes_(arena_.make_array<Type>(file.constant_count())),
      signatures_(arena_.make_array<const Signature*>(file.constant_count())) {
  names_.reserve(file.constant_count() / 4);
  this_class = named(file.name());
  object = named("java/lang/Object");
  string = named("java/lang/String");
  throwable = named("java/lang/Throwable");
}

Type TypeTable::named(std::string_view name) {
  Type fresh(name.starts_with('[') ? Type::array : Type::object, static_cast<uint32_t>(names_.size()));
  auto [entry, added] = types_by_name_.try_emplace(name, fresh);
  if (added) names_.push_back(name);
  return entry->second;
}

Type TypeTable::of_class_constant(uint16_t index) {
  if (classes_[index] == Type::top) classes_[index] = named(file_.class_name(index));
  return classes_[index];
}

Type TypeTable::of_field_descriptor(std::string_view descriptor) {
  Type type = Type::of_letter(descriptor[0]);
  return type == Type::any_reference ? named(class_name_of(descriptor)) : type;
}

const Signature& TypeTable::of_descriptor(uint16_t utf8_index) {
  if (signatures_[utf8_index]) return *signatures_[utf8_index];
  auto* signature = arena_.make<Signature>();
  std::string_view descriptor = file_.utf8(utf8_index);
  if (descriptor[0] == '(') {
    // Descriptors are long, and this reads each only once.
    parameters_.clear();
    for (descriptor.remove_prefix(1); descriptor[0] != ')';) {
      std::string_view parameter = first_type_of(descriptor);
      descriptor.remove_prefix(parameter.size());
      parameters_.push_back(of_field_descriptor(parameter));
      signature->parameter_slots += parameters_.back().is_first_half() ? 2 : 1;
    }
    signature->parameters = arena_.copy(parameters_);
    descriptor.remove_prefix(1);
  }
  signature->result = of_field_descriptor(descriptor);
  return *(signatures_[utf8_index] = signature);
}

Type TypeTable::array_of(Type component) {
  std::string name(name_of(component));
  name = component.kind() == Type::array ? "[" + name : "[L" + name + ";";
  auto known = types_by_name_.find(name);
  return known != types_by_name_.end() ? known->second : named(arena_.copy_text(name));
}

bool TypeTable::is_array_of_references(Type type) const {
  return type.kind() == Type::array && basic_type_of(name_of(type)[1]) == BasicType::reference;
}

Result<bool> TypeTable::is_assignable_by_name(Type from, Type to, bool to_protected_member) {
  if (to == object) return true;
  if (to.kind() == Type::array) {
    if (!is_array_of_references(from) || !is_array_of_references(to)) return false;
    return is_assignable(component_of(from), component_of(to), to_protected_member);
  }
  if (to_protected_member) return ask_hierarchy(from, to, true);
  uint64_t pair = (uint64_t{from.payload()} << 32) | to.payload();
  if (assignable_pairs_.contains(pair)) return true;
  if (!TRY(ask_hierarchy(from, to, false))) return false;
  assignable_pairs_.insert(pair);
  return true;
}

// Programs depend on which classes get loaded here: `from` need not exist if `to` is an interface.
Result<bool> TypeTable::ask_hierarchy(Type from, Type to, bool to_protected_member) {
  std::string_view target = name_of(to);
  bool to_interface = to == this_class ? (file_.access & acc_interface) != 0 : TRY(hierarchy_.is_interface(target));
  if (from.kind() == Type::array) return target == "java/lang/Cloneable" || target == "java/io/Serializable";
  if (to_interface) return !to_protected_member || from != object;
  return hierarchy_.is_subclass(name_of(from), target);
}

std::string TypeTable::describe(Type type) const {
  switch (type.kind()) {
    case Type::top: return "top";
    case Type::int_: return "integer";
    case Type::float_: return "float";
    case Type::long_: return "long";
    case Type::double_: return "double";
    case Type::long_second: return "long_2nd";
    case Type::double_second: return "double_2nd";
    case Type::null: return "null";
    case Type::uninitialized_this: return "uninitializedThis";
    case Type::uninitialized: return format("uninitialized {}", type.payload());
    case Type::object:
    case Type::array: return format("'{}'", name_of(type));
    case Type::any_reference: return "reference type";
  }
  UNREACHABLE();
}

}  // namespace carafe::verification
