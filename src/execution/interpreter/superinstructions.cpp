#include "execution/interpreter/superinstructions.h"

#include <algorithm>

namespace carafe {
namespace {

using enum Bytecode;

// Both stand for references too.
constexpr Bytecode load = iload;
constexpr Bytecode store = istore;
constexpr Bytecode constant = sipush;
constexpr FieldAccess get_word{getfield, BasicType::int_};

// Each row without its last part is a row too, or a single instruction. Only a pair may end in a part that needs
// resolution, and none starts with one.
// clang-format off
constexpr Superinstruction rows[] = {
    {load, load}, {load, constant}, {store, load}, {dup, load}, {dup, constant}, {load, load, load},
    {lload, lload}, {dload, dload}, {lload, constant}, {lstore, lload},

    {load, ifeq}, {load, ifne}, {load, iflt}, {load, ifge}, {load, ifle},
    {load, if_icmpeq}, {load, if_icmpne}, {load, if_icmpge},
    {load, load, if_icmpeq}, {load, load, if_icmpne}, {load, load, if_icmplt}, {load, load, if_icmpge},
    {load, load, if_icmpgt}, {load, load, if_icmple},
    {constant, if_icmpeq}, {constant, if_icmpne},
    {load, constant, if_icmpeq}, {load, constant, if_icmpne}, {load, constant, if_icmplt},
    {load, constant, if_icmpge}, {load, constant, if_icmpgt}, {load, constant, if_icmple},
    {lcmp, ifge}, {lcmp, ifle}, {iinc, Quick::goto_back}, {constant, goto_},

    {load, iadd}, {load, isub}, {load, load, iadd}, {load, load, isub}, {constant, iadd}, {constant, isub},
    {constant, iand}, {constant, ishl}, {constant, iushr}, {load, constant, iadd}, {load, constant, isub},
    {iadd, store}, {ladd, lstore}, {constant, store},

    {load, arraylength}, {load, iaload}, {load, load, iaload}, {load, load, baload}, {load, load, daload},
    {load, load, arraylength},

    {load, get_word}, {load, FieldAccess{getfield, BasicType::byte}}, {load, FieldAccess{getfield, BasicType::long_}},
    {load, FieldAccess{getfield, BasicType::double_}}, {load, FieldAccess{putfield, BasicType::int_}},
    {load, checkcast}, {load, instanceof},
    {load, invokevirtual}, {load, invokespecial}, {load, invokestatic}, {load, invokeinterface},
    {load, Quick::construct_object}, {load, ireturn}, {constant, Quick::return_boolean},
};
// clang-format on
static_assert(std::size(rows) <= max_superinstructions);

constexpr Opcode opcode_of_run(std::span<const Opcode> parts) {
  if (parts.size() == 1) return parts[0];
  size_t index = 0;
  while (!std::equal(parts.begin(), parts.end(), rows[index].parts().begin(), rows[index].parts().end())) index++;
  return superinstruction_opcode(index);
}

}  // namespace

constexpr FusionTable fusion_table = [] {
  FusionTable table{};
  uint8_t row_count = 0;
  uint8_t column_count = 0;
  for (size_t i = 0; i < std::size(rows); i++) {
    uint8_t& row = table.rows[opcode_of_run(rows[i].parts().first(rows[i].count - 1))];
    uint8_t& column = table.columns[rows[i].parts().back()];
    if (row == 0) row = ++row_count;
    if (column == 0) column = ++column_count;
    table.fused[row][column] = superinstruction_opcode(i);
  }
  return table;
}();

std::span<const Superinstruction> superinstructions() { return rows; }

}  // namespace carafe
