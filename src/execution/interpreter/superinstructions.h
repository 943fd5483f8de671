// Runs of instructions that share one dispatch. A superinstruction replaces only the opcode of its first part, and the
// other parts stay as they are, so that a branch may enter in the middle.
#pragma once

#include "execution/interpreter/opcodes.h"

namespace carafe {

struct Superinstruction {
  static constexpr size_t max_parts = 3;

  template <typename... Parts>
  constexpr Superinstruction(Parts... each) : opcodes{opcode_of(each)...}, count(sizeof...(Parts)) {}
  constexpr std::span<const Opcode> parts() const { return {opcodes.data(), count}; }

  std::array<Opcode, max_parts> opcodes;
  size_t count;
};

// The one at index n has superinstruction_opcode(n).
std::span<const Superinstruction> superinstructions();

// Which opcodes fuse. Few start or continue a run, and all the others share row or column zero.
struct FusionTable {
  uint8_t rows[opcode_count];
  uint8_t columns[opcode_count];
  Opcode fused[24][48];
};

[[gnu::visibility("hidden")]] extern const FusionTable fusion_table;

// The superinstruction that is `first`, which may be one itself, and then `next`. Zero if there is none.
inline Opcode fuse(Opcode first, Opcode next) {
  return fusion_table.fused[fusion_table.rows[first]][fusion_table.columns[next]];
}

}  // namespace carafe
