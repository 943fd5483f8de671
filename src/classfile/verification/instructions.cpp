// The type rules of the instructions (JVMS 4.10.1.9). The bytecode table gives those that deal only in primitives or in
// any reference.
#include "classfile/verification/method_verifier.h"

namespace carafe::verification {
namespace {

using enum Bytecode;

std::string_view array_name(BasicType element) {
  constexpr std::string_view names = "[Z[C[F[D[B[S[I[J";
  return names.substr(names.find(facts_of(element).letter) - 1, 2);
}

}  // namespace

Result<void> MethodVerifier::check_instruction(Instruction instruction) {
  const BytecodeFacts& facts = instruction.facts();
  Bytecode code = instruction.code();
  if (instruction.loads_local()) return push(TRY(load(instruction.local_index(), Type::of_letter(facts.pushes[0]))));
  if (instruction.stores_local()) return store(instruction.local_index(), TRY(pop(Type::of_letter(facts.pops[0]))));
  if (instruction.is_invoke()) return check_invocation(instruction);
  if (code >= getstatic && code <= putfield) return check_field_access(instruction);
  if (code >= ireturn && code <= return_) return check_return(instruction);
  if (is_array_load(code) || is_array_store(code)) return check_array_access(instruction);
  if (is_shuffle(code)) return check_shuffle(instruction);
  switch (code) {
    case aconst_null: return push(Type::null);
    case ldc:
    case ldc_w:
    case ldc2_w: return check_constant(instruction);
    case iinc: TRY(load(instruction.local_index(), Type::int_)); return {};
    case tableswitch:
    case lookupswitch: return check_switch(instruction);
    case new_:
    case newarray:
    case anewarray: return check_allocation(instruction);
    case multianewarray: return check_multianewarray(instruction);
    case arraylength: {
      Type array = TRY(pop(Type::any_reference));
      if (array != Type::null && array.kind() != Type::array) return refuse_operand_of(instruction);
      return push(Type::int_);
    }
    case checkcast:
    case instanceof: {
      Type type = TRY(class_operand(instruction));
      TRY(pop(types_.object));
      return push(code == checkcast ? type : Type::int_);
    }
    case athrow: TRY(pop(types_.throwable)); return {};
    case jsr:
    case jsr_w:
    case ret:
      if (instruction.is_wide()) return refuse("Bad wide instruction");
      return refuse(format("Bad instruction: {:02x}", static_cast<int>(code)));
    default: return check_by_table(instruction);
  }
}

Result<void> MethodVerifier::check_by_table(Instruction instruction) {
  const BytecodeFacts& facts = instruction.facts();
  for (size_t i = facts.pops.size(); i-- > 0;) TRY(pop(Type::of_letter(facts.pops[i])));
  if (!facts.pushes.empty()) return push(Type::of_letter(facts.pushes[0]));
  if (facts.trait == Trait::conditional || facts.trait == Trait::jumps) return check_jump(instruction.branch_target());
  return {};
}

Result<void> MethodVerifier::check_array_access(Instruction instruction) {
  BasicType element = accessed_element(instruction.code());
  Type value = element == BasicType::reference ? types_.object : Type::of_letter(facts_of(element).letter);
  bool stores = is_array_store(instruction.code());
  if (stores) TRY(pop(value));
  TRY(pop(Type::int_));
  Type array = TRY(pop(Type::any_reference));

  if (element == BasicType::reference) {
    if (array != Type::null && !types_.is_array_of_references(array)) {
      return refuse_operand_of(instruction, Type::any_reference);
    }
    value = array == Type::null || stores ? array : types_.component_of(array);
  } else if (array != Type::null) {
    BasicType actual = array.kind() == Type::array ? basic_type_of(types_.name_of(array)[1]) : BasicType::void_;
    if (actual == BasicType::boolean) actual = BasicType::byte;
    if (actual != element) {
      return refuse_operand_of(instruction, element == BasicType::byte ? Type::top : types_.named(array_name(element)));
    }
  }
  return stores ? Result<void>{} : push(value);
}

// A group of two slots is two values, or the halves of one.
Result<void> MethodVerifier::check_shuffle(Instruction instruction) {
  Shuffle shuffle = shuffle_of(instruction.code());
  for (int group : {shuffle.top, shuffle.under}) {
    for (int left = group; left > 0; left--) {
      Type type = TRY(pop_slot(Type::top));
      if (type.is_one_slot()) continue;
      if (left == 1) {
        return refuse_in_frame("Bad type on operand stack",
                               format("Type {} (current frame, stack[{}]) is not assignable to category1 type",
                                      types_.describe(type), depth_));
      }
      if (!type.is_second_half()) return refuse_operand_of(instruction);
      depth_--;
      break;
    }
  }
  if (shuffle.depth_after(depth_before_instruction_) > stack_.size()) return refuse_overflow();
  depth_ = shuffle.apply(stack_.data(), depth_before_instruction_);
  return {};
}

Result<void> MethodVerifier::check_constant(Instruction instruction) {
  uint16_t index = instruction.constant_index();
  Type type;
  switch (file_.tag(index)) {
    case ConstantTag::integer: type = Type::int_; break;
    case ConstantTag::float_: type = Type::float_; break;
    case ConstantTag::long_: type = Type::long_; break;
    case ConstantTag::double_: type = Type::double_; break;
    case ConstantTag::string: type = types_.string; break;
    case ConstantTag::class_: type = types_.named("java/lang/Class"); break;
    case ConstantTag::method_handle: type = types_.named("java/lang/invoke/MethodHandle"); break;
    case ConstantTag::method_type: type = types_.named("java/lang/invoke/MethodType"); break;
    case ConstantTag::dynamic: type = signature_of(index).result; break;
    default: break;
  }
  TRY(expect_constant(index, instruction.code() == ldc2_w ? type.is_first_half() : type.is_one_slot()));
  return push(type);
}

Result<void> MethodVerifier::check_switch(Instruction instruction) {
  if (file_.major_version < version_of_java(7)) {
    for (uint32_t at = bci_ + 1; at % 4 != 0; at++) {
      if (code_.instructions()[at] != 0) return refuse("Nonzero padding byte in lookupswitch or tableswitch");
    }
  }
  TRY(pop(Type::int_));
  for (uint32_t i = 1; i < instruction.case_count(); i++) {
    if (instruction.case_key(i - 1) >= instruction.case_key(i)) return refuse("Bad lookupswitch instruction");
  }
  TRY(check_jump(instruction.default_target()));
  for (uint32_t i = 0; i < instruction.case_count(); i++) TRY(check_jump(instruction.case_target(i)));
  return {};
}

Result<void> MethodVerifier::check_return(Instruction instruction) {
  Type declared = types_.of_descriptor(method_.descriptor_index).result;
  if (instruction.code() == return_) {
    if (declared != Type::top) return refuse("Method expects a return value");
    if (this_uninitialized_ && file_.utf8(method_.name_index) == "<init>") {
      return refuse("Constructor must call super() or this() before return");
    }
    return {};
  }
  Type type = TRY(pop(Type::of_letter(instruction.facts().pops[0])));
  if (declared == Type::top) return refuse_operand("Method does not expect a return value");
  if (TRY(types_.is_assignable(type, declared))) return {};
  return refuse_operand("Bad return type", declared, "from method signature");
}

Result<void> MethodVerifier::check_allocation(Instruction instruction) {
  if (instruction.code() == newarray) {
    BasicType element = instruction.array_type();
    if (element < BasicType::boolean || element > BasicType::long_) return refuse("Illegal newarray instruction");
    TRY(pop(Type::int_));
    return push(types_.named(array_name(element)));
  }
  Type type = TRY(class_operand(instruction));
  if (instruction.code() == new_) {
    if (type.kind() != Type::object) return refuse_class("Illegal new instruction", instruction.constant_index());
    return push(Type(Type::uninitialized, bci_));
  }
  TRY(pop(Type::int_));
  if (types_.name_of(type).find_first_not_of('[') >= max_dimensions) {
    return refuse("Illegal anewarray instruction, array has more than 255 dimensions");
  }
  return push(types_.array_of(type));
}

Result<void> MethodVerifier::check_multianewarray(Instruction instruction) {
  Type type = TRY(class_operand(instruction));
  if (type.kind() != Type::array) {
    return refuse_class("Illegal constant pool index in multianewarray instruction", instruction.constant_index());
  }
  size_t dimensions = instruction.dimensions();
  if (dimensions == 0 || dimensions > types_.name_of(type).find_first_not_of('[')) {
    return refuse(format("Illegal dimension in multianewarray instruction: {}", dimensions));
  }
  for (; dimensions > 0; dimensions--) TRY(pop(Type::int_));
  return push(type);
}

Result<void> MethodVerifier::expect_constant(uint16_t index, bool is_of_right_kind) {
  if (is_of_right_kind) return {};
  bool exists = index > 0 && index < file_.constant_count();
  return refuse(format("Illegal {} {} in class {}", exists ? "type at constant pool entry" : "constant pool index",
                       index, dotted(file_.name())),
                format("Constant pool index {} is invalid", index));
}

Result<Type> MethodVerifier::class_operand(Instruction instruction) {
  uint16_t index = instruction.constant_index();
  TRY(expect_constant(index, file_.tag(index) == ConstantTag::class_));
  return types_.of_class_constant(index);
}

}  // namespace carafe::verification
