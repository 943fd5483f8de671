#include "compiler/builder/assigned_locals.h"

#include "classfile/stack_effect.h"

namespace carafe::compiler {
namespace {

void assign(std::span<BasicType> types, uint32_t local, BasicType type) {
  if (local > 0 && slots_of(types[local - 1]) == 2) types[local - 1] = BasicType::void_;
  types[local] = size_of(type) < size_of(BasicType::int_) ? BasicType::int_ : type;
  if (slots_of(type) == 2) types[local + 1] = BasicType::void_;
}

}  // namespace

AssignedLocals::AssignedLocals(const MethodFacts& method, const ControlFlow& flow, Arena& arena)
    : types_(arena.make_array<Types>(flow.blocks().size())), assigned_(arena.make_array<BitSet>(flow.blocks().size())) {
  Code code = flow.code();
  Types types = arena.make_array<BasicType>(code.max_locals() + 1);
  std::ranges::fill(types, BasicType::void_);
  uint32_t next = 0;
  if (!method.is_static()) assign(types, next++, BasicType::reference);
  for (std::string_view parameter : Parameters(method.descriptor)) {
    assign(types, next, basic_type_of(parameter[0]));
    next += slots_of(basic_type_of(parameter[0]));
  }
  for (bool has_changed = flow_into(flow.block_at(0), types, arena); std::exchange(has_changed, false);) {
    for (const BasicBlock* block : flow.blocks()) {
      if (types_[block->index].empty()) continue;
      std::ranges::copy(types_[block->index], types.begin());
      for (Instruction instruction : Instructions(code.instructions(), block->start, block->end)) {
        for (const HandlerEdge& handler : block->handlers) has_changed |= flow_into(*handler.block, types, arena);
        if (instruction.stores_local()) assign(types, instruction.local_index(), local_type(instruction));
      }
      for (const BasicBlock* successor : block->successors) has_changed |= flow_into(*successor, types, arena);
    }
  }
  for (const BasicBlock* block : flow.blocks()) {
    BitSet& assigned = assigned_[block->index] = BitSet(arena, code.max_locals());
    for (size_t local = 0; local < types_[block->index].size(); local++) {
      for (int half = 0; half < slots_of(type_of(*block, local)); half++) assigned.add(local + half);
    }
  }
}

bool AssignedLocals::flow_into(const BasicBlock& block, Types types, Arena& arena) {
  Types& known = types_[block.index];
  if (known.empty()) return !(known = arena.copy(types)).empty();
  bool has_changed = false;
  for (size_t local = 0; local < known.size(); local++) {
    if (known[local] == types[local] || known[local] == BasicType::void_) continue;
    known[local] = BasicType::void_;
    has_changed = true;
  }
  return has_changed;
}

}  // namespace carafe::compiler
