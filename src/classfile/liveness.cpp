#include "classfile/liveness.h"

#include "classfile/stack_effect.h"

namespace carafe {

Liveness::Liveness(const ControlFlow& flow, Arena& arena)
    : code_(flow.code()), live_in_(arena.make_array<BitSet>(flow.blocks().size())) {
  std::span<BasicBlock* const> blocks = flow.blocks();
  auto make_set = [&] { return BitSet(arena, code_.max_locals()); };
  std::span<Accesses> accesses = arena.make_array<Accesses>(blocks.size());
  for (const BasicBlock* block : blocks) {
    live_in_[block->index] = make_set();
    accesses[block->index] = {make_set(), make_set()};
    scan(*block, accesses[block->index]);
  }

  BitSet live = make_set();
  for (bool grew = true; grew;) {
    grew = false;
    for (size_t index = blocks.size(); index-- > 0;) {
      flow_backwards(*blocks[index], accesses[index], live);
      grew |= live_in_[index].add_all(live);
    }
  }
}

void Liveness::scan(const BasicBlock& block, Accesses& accesses) const {
  for (Instruction instruction : Instructions(code_.instructions(), block.start, block.end)) {
    bool writes = instruction.stores_local();
    bool reads =
        instruction.loads_local() || instruction.code() == Bytecode::iinc || instruction.code() == Bytecode::ret;
    if (!writes && !reads) continue;
    BasicType type = local_type(instruction);
    for (int half = 0; half < slots_of(type); half++) {
      size_t slot = instruction.local_index() + half;
      if (writes) accesses.written.add(slot);
      if (!accesses.written.contains(slot)) accesses.read.add(slot);
    }
  }
}

void Liveness::flow_backwards(const BasicBlock& block, const Accesses& accesses, BitSet& live) const {
  live.clear();
  for (const BasicBlock* successor : block.successors) live.add_all(live_in(*successor));
  live.remove_all(accesses.written);
  live.add_all(accesses.read);
  for (const HandlerEdge& handler : block.handlers) live.add_all(live_in(*handler.block));
}

}  // namespace carafe
