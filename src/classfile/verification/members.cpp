// The type rules of field accesses and calls, with construction and protected members (JVMS 4.10.1.8).
#include "classfile/verification/method_verifier.h"

namespace carafe::verification {

using enum Bytecode;

const Signature& MethodVerifier::signature_of(uint16_t index) {
  return types_.of_descriptor(file_.second_operand(file_.second_operand(index)));
}

bool MethodVerifier::is_this_or_superclass(Type type) {
  return type == types_.this_class || (file_.super_index != 0 && type == types_.of_class_constant(file_.super_index));
}

// A protected member that is inherited from another package may only be used on objects of this class.
Result<bool> MethodVerifier::may_access(uint16_t index, Type object) {
  Type holder = holder_of(index);
  if (object == types_.this_class || holder == types_.this_class) return true;
  if (!hierarchy_.is_superclass_of_verified(types_.name_of(holder))) return true;
  NameAndType member = file_.member(index);
  if (!TRY(hierarchy_.is_protected_elsewhere(types_.name_of(holder), member))) return true;
  // Arrays override this method with a public one.
  if (holder == types_.object && object.kind() == Type::array && member.name == "clone") return true;
  return types_.is_assignable(object, types_.this_class, true);
}

Result<void> MethodVerifier::check_field_access(Instruction instruction) {
  uint16_t index = instruction.constant_index();
  TRY(expect_constant(index, file_.tag(index) == ConstantTag::field));
  Bytecode code = instruction.code();
  Type value = signature_of(index).result;
  if (code == getstatic) return push(value);
  if (code == putstatic) {
    TRY(pop(value));
    return {};
  }

  Type holder = holder_of(index);
  if (holder.kind() != Type::object) {
    return refuse_class(
        format("Expecting reference to class in class {} at constant pool index {}", dotted(file_.name()), index),
        file_.member_class_index(index));
  }
  if (code == putfield) TRY(pop(value));
  Type object = TRY(code == getfield ? pop(holder) : pop_putfield_object(index, holder));
  if (!TRY(may_access(index, object))) {
    return refuse_operand(format("Bad access to protected data in {}", instruction.facts().name), types_.this_class);
  }
  return code == getfield ? push(value) : Result<void>{};
}

// A constructor may set the fields that its own class declares before it calls another constructor.
Result<Type> MethodVerifier::pop_putfield_object(uint16_t index, Type holder) {
  Type object = TRY(pop_slot(Type::top));
  if (object == Type::uninitialized_this && holder == types_.this_class) {
    NameAndType wanted = file_.member(index);
    for (const FieldInfo& field : file_.fields) {
      if (file_.utf8(field.name_index) == wanted.name && file_.utf8(field.descriptor_index) == wanted.descriptor) {
        return holder;
      }
    }
  }
  if (TRY(types_.is_assignable(object, holder))) return object;
  return refuse_operand("Bad type on operand stack in putfield", holder, format("constant pool {}", index));
}

Result<void> MethodVerifier::check_invocation(Instruction instruction) {
  TRY(check_call_operands(instruction));
  Bytecode code = instruction.code();
  uint16_t index = instruction.constant_index();
  std::string_view name = file_.member(index).name;
  bool constructs = name.starts_with('<');
  if (constructs && (code != invokespecial || name != "<init>")) return refuse("Illegal call to internal method");
  if (code == invokespecial && !constructs) TRY(check_special_holder(index, holder_of(index)));

  const Signature& signature = signature_of(index);
  for (size_t i = signature.parameters.size(); i-- > 0;) TRY(pop(signature.parameters[i]));
  if (constructs) return check_construction(index, holder_of(index));
  if (code != invokestatic && code != invokedynamic) {
    Type receiver = TRY(pop(code == invokespecial ? types_.this_class : holder_of(index)));
    if (code == invokevirtual && !TRY(may_access(index, receiver))) {
      return refuse_operand("Bad access to protected data in invokevirtual", types_.this_class);
    }
  }
  return signature.result == Type::top ? Result<void>{} : push(signature.result);
}

Result<void> MethodVerifier::check_call_operands(Instruction instruction) {
  uint16_t index = instruction.constant_index();
  ConstantTag tag = file_.tag(index);
  const uint8_t* bytes = &code_.instructions()[bci_];
  switch (instruction.code()) {
    case invokevirtual: return expect_constant(index, tag == ConstantTag::method);
    case invokeinterface:
      TRY(expect_constant(index, tag == ConstantTag::interface_method));
      if (bytes[3] != signature_of(index).parameter_slots + 1) {
        return refuse("Inconsistent args count operand in invokeinterface");
      }
      if (bytes[4] != 0) return refuse("Fourth operand byte of invokeinterface must be zero");
      return {};
    case invokedynamic:
      TRY(expect_constant(index, tag == ConstantTag::invoke_dynamic));
      if (read_u2(bytes + 3) != 0) return refuse("Third and fourth operand bytes of invokedynamic must be zero");
      return {};
    default:
      return expect_constant(index, tag == ConstantTag::method || (tag == ConstantTag::interface_method &&
                                                                   file_.major_version >= version_of_java(8)));
  }
}

// invokespecial may name this class, a superclass or a direct superinterface.
Result<void> MethodVerifier::check_special_holder(uint16_t index, Type holder) {
  if (is_this_or_superclass(holder)) return {};
  IndexList interfaces = file_.interfaces();
  for (size_t i = 0; i < interfaces.size(); i++) {
    if (holder == types_.of_class_constant(interfaces[i])) return {};
  }
  if (!TRY(types_.is_assignable(types_.this_class, holder))) {
    return refuse("Bad invokespecial instruction: current class isn't assignable to reference class.");
  }
  if (file_.tag(index) == ConstantTag::interface_method) {
    return refuse("Bad invokespecial instruction: interface method reference is in an indirect superinterface.");
  }
  return {};
}

Result<void> MethodVerifier::check_construction(uint16_t index, Type holder) {
  Type object = TRY(pop(Type::any_reference));
  bool is_this = object == Type::uninitialized_this;
  if (is_this) {
    if (!is_this_or_superclass(holder))
      return refuse("Bad <init> method call", wrong_type(holder, {}, types_.this_class));
  } else if (object.kind() == Type::uninitialized) {
    Instruction allocation(code_.instructions(), object.payload());
    uint16_t class_index = allocation.constant_index();
    if (TRY(class_operand(allocation)) != holder)
      return refuse_class("Call to wrong <init> method", class_index, holder);
    if (!TRY(may_access(index, holder))) {
      return refuse_class("Bad access to protected <init> method", class_index, types_.this_class);
    }
  } else {
    return refuse_operand("Bad operand type when invoking <init>");
  }
  // The constructor may fail early or late, so a handler must suit the locals both before and after.
  TRY(check_handlers(is_this));
  initialize(object, is_this ? types_.this_class : holder);
  return check_handlers(is_this);
}

}  // namespace carafe::verification
