// What an instruction of verified code does to the operand stack and the locals, counted in slots.
#pragma once

#include <algorithm>

#include "classfile/instruction.h"

namespace carafe {

// The type that a letter of the bytecode table stands for. A return address counts as an int.
constexpr BasicType operand_type(char letter) { return basic_type_of(letter == 'R' ? 'I' : letter); }

// Of a load, a store, `iinc` or `ret`.
inline BasicType local_type(Instruction instruction) {
  if (instruction.loads_local()) return operand_type(instruction.facts().pushes[0]);
  return instruction.stores_local() ? operand_type(instruction.facts().pops[0]) : BasicType::int_;
}

constexpr bool is_array_load(Bytecode code) { return code >= Bytecode::iaload && code <= Bytecode::saload; }
constexpr bool is_array_store(Bytecode code) { return code >= Bytecode::iastore && code <= Bytecode::sastore; }

// Of an array load or store. `byte` stands for boolean too.
constexpr BasicType accessed_element(Bytecode code) {
  Bytecode first = is_array_load(code) ? Bytecode::iaload : Bytecode::iastore;
  return basic_type_of("IJFDLBCS"[static_cast<int>(code) - static_cast<int>(first)]);
}

// Of a constant that `ldc` or `ldc2_w` may load.
BasicType constant_type(const ClassFile& file, uint16_t index);

struct StackEffect {
  uint32_t popped;
  BasicType pushed;  // As declared, so it may be narrower than int. `void_` for nothing.
};

// Of any instruction but a shuffle.
StackEffect stack_effect(const ClassFile& file, Instruction instruction);

// `pop` to `swap` move slots whatever they hold. Each works on a group of slots on top, and perhaps a group under it.
struct Shuffle {
  enum class Action : uint8_t { drop, copy_under, swap };

  Action action;
  uint8_t top;
  uint8_t under;

  constexpr uint32_t depth_after(uint32_t depth) const {
    if (action == Action::swap) return depth;
    return action == Action::drop ? depth - top : depth + top;
  }

  // Returns the new depth.
  template <typename Slot>
  uint32_t apply(Slot* stack, uint32_t depth) const {
    Slot* end = stack + depth;
    if (action == Action::swap) std::swap(end[-1], end[-2]);
    if (action == Action::copy_under) {
      for (int i = 1; i <= top + under; i++) end[top - i] = end[-i];
      for (int i = 0; i < top; i++) end[i - top - under] = end[i];
    }
    return depth_after(depth);
  }
};

constexpr bool is_shuffle(Bytecode code) { return code >= Bytecode::pop && code <= Bytecode::swap; }

constexpr Shuffle shuffle_of(Bytecode code) {
  using enum Shuffle::Action;
  constexpr Shuffle shuffles[] = {{drop, 1, 0},       {drop, 2, 0},       {copy_under, 1, 0},
                                  {copy_under, 1, 1}, {copy_under, 1, 2}, {copy_under, 2, 0},
                                  {copy_under, 2, 1}, {copy_under, 2, 2}, {swap, 1, 1}};
  return shuffles[static_cast<int>(code) - static_cast<int>(Bytecode::pop)];
}

// How many slots any instruction takes from the stack, or rearranges.
inline uint32_t operand_slots(const ClassFile& file, Instruction instruction) {
  if (!is_shuffle(instruction.code())) return stack_effect(file, instruction).popped;
  Shuffle shuffle = shuffle_of(instruction.code());
  return shuffle.top + shuffle.under;
}

// Runs any instruction on a stack of abstract slots, and returns the new depth. `describe` makes the slot for a result
// from its BasicType.
template <typename Slot, typename Describe>
uint32_t simulate(const ClassFile& file, Instruction instruction, Slot* stack, uint32_t depth, Describe describe) {
  if (is_shuffle(instruction.code())) return shuffle_of(instruction.code()).apply(stack, depth);
  StackEffect effect = stack_effect(file, instruction);
  depth -= effect.popped;
  for (int i = 0; i < slots_of(effect.pushed); i++) stack[depth++] = describe(effect.pushed);
  return depth;
}

}  // namespace carafe
