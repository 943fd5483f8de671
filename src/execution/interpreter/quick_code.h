// The template interpreter's private form of a method's bytecode, made when the method gets its MethodState. There is
// one instruction for each of the original's, in words of four bytes, with operands ready for use.
//
//   | opcode | small | operand |                       most instructions
//   | opcode | distance        |                       a branch: in bytes, from itself
//   | opcode | small | bci     | pointer | number |    one with a symbolic reference; some have no `number`
//
// An instruction with a symbolic reference starts as `unresolved`, and quickening rewrites it: the first word last, so
// that a thread which sees the new opcode sees its operands.
#pragma once

#include "classfile/instruction.h"
#include "execution/interpreter/opcodes.h"
#include "execution/method_state.h"

namespace carafe {

struct alignas(4) InstructionWord {
  Opcode opcode;
  // For `unresolved`, whether the instruction before is one word long; for a call, the slots above its receiver; for
  // `guarded` and `return_locked`, the opcode to go on with; for iinc, the amount; for putstatic, see
  // `volatile_static`.
  uint8_t small;
  // A local (see local_bias), a constant or an instance field's offset. All other instructions have their bci here.
  uint16_t operand;
};

struct [[gnu::packed, gnu::aligned(4)]] QuickInstruction {
  InstructionWord word;
  // A Class*, Method*, LinkedCall*, InlineCache* or root; the bits of a constant; or a place in a dispatch table.
  uint64_t pointer;
  // A static field's offset, or for a call the number of the first dispatch-table entry for the Top that it leaves.
  uint32_t number;
};

// A local's operand is this less its index, as locals lie at falling addresses.
inline constexpr int local_bias = UINT16_MAX;
// Set in the `number` of a store to a volatile static field.
inline constexpr int volatile_static_bit = 31;

// A switch's first word is followed by these, and then by a distance for each case, or by a key and a distance.
struct SwitchHeader {
  int32_t default_distance;
  int32_t case_count;
  int32_t first_key;
};

// Of the switches, without their cases; of iinc, without `wide`.
constexpr int quick_length(Bytecode code) {
  using enum Bytecode;
  if (code == getstatic || code == putstatic || (code >= invokevirtual && code <= invokedynamic)) return 16;
  if ((code >= ldc && code <= ldc2_w) || (code >= new_ && code <= anewarray) || code == checkcast ||
      code == instanceof) {
    return 12;
  }
  if (code == tableswitch || code == lookupswitch) return 4 + sizeof(SwitchHeader);
  return code == jsr || code == jsr_w ? 8 : 4;
}

// Makes every instruction with a symbolic reference `unresolved` again. The world is stopped.
void forget_resolutions(MethodState& state);

// With each instruction of the original.
void for_each_quick_instruction(MethodState& state, FunctionRef<void(Instruction, QuickInstruction&)> visit);

// These take time in proportion to the bci, but for an instruction that holds its own.
QuickInstruction& instruction_at(MethodState& state, uint32_t bci);
uint32_t bci_of(MethodState& state, const QuickInstruction& instruction);

}  // namespace carafe
