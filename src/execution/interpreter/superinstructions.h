// Runs of instructions that share one dispatch. A superinstruction replaces only the opcode of its first part, and the
// other parts stay as they are, so that a branch may enter in the middle.
#pragma once

#include "execution/interpreter/opcodes.h"

namespace carafe {

struct Superinstruction {
  static constexpr size_t max_parts = 4;

  template <typename... Parts>
  constexpr Superinstruction(Parts... each) : opcodes{opcode_of(each)...}, count(sizeof...(Parts)) {}
  constexpr std::span<const Opcode> parts() const { return {opcodes.data(), count}; }

  std::array<Opcode, max_parts> opcodes;
  size_t count;
};

// The one at index n has superinstruction_opcode(n).
std::span<const Superinstruction> superinstructions();

// The superinstruction that is `first`, which may be one itself, and then `next`. Zero if there is none.
Opcode fuse(Opcode first, Opcode next);

}  // namespace carafe
