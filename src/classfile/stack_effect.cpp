#include "classfile/stack_effect.h"

#include <array>

namespace carafe {
namespace {

// Right for the rows without a "*".
constexpr auto fixed_effects = [] {
  std::array<StackEffect, bytecode_count> effects{};
  for (int code = 0; code < bytecode_count; code++) {
    const BytecodeFacts& facts = bytecode_facts[code];
    for (char letter : facts.pops) effects[code].popped += slots_of(operand_type(letter));
    effects[code].pushed = facts.pushes.empty() ? BasicType::void_ : operand_type(facts.pushes[0]);
  }
  return effects;
}();

}  // namespace

BasicType constant_type(const ClassFile& file, uint16_t index) {
  switch (file.tag(index)) {
    case ConstantTag::integer: return BasicType::int_;
    case ConstantTag::float_: return BasicType::float_;
    case ConstantTag::long_: return BasicType::long_;
    case ConstantTag::double_: return BasicType::double_;
    case ConstantTag::dynamic: return basic_type_of(file.member(index).descriptor[0]);
    default: return BasicType::reference;
  }
}

StackEffect stack_effect(const ClassFile& file, Instruction instruction) {
  using enum Bytecode;
  auto descriptor = [&] { return file.member(instruction.constant_index()).descriptor; };
  auto field_type = [&] { return basic_type_of(descriptor()[0]); };
  auto store = [&](uint32_t receivers) { return StackEffect{receivers + slots_of(field_type()), BasicType::void_}; };
  auto call = [&](uint32_t receivers) {
    return StackEffect{receivers + parameter_slots(descriptor()), basic_type_of(result_of(descriptor())[0])};
  };
  switch (instruction.code()) {
    case ldc:
    case ldc_w:
    case ldc2_w: return {0, constant_type(file, instruction.constant_index())};
    case getstatic: return {0, field_type()};
    case getfield: return {1, field_type()};
    case putstatic: return store(0);
    case putfield: return store(1);
    case invokevirtual:
    case invokespecial:
    case invokeinterface: return call(1);
    case invokestatic:
    case invokedynamic: return call(0);
    case multianewarray: return {instruction.dimensions(), BasicType::reference};
    default: return fixed_effects[static_cast<int>(instruction.code())];
  }
}

}  // namespace carafe
