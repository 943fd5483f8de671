#include "compiler/builder/method_analysis.h"

#include "classfile/stack_effect.h"
#include "compiler/kept_locals.h"

namespace carafe::compiler {
namespace {

constexpr uint32_t max_peeled_size = 160;

template <typename Visit>
void for_each_edge(const BasicBlock& block, Visit visit) {
  for (const BasicBlock* successor : block.successors) visit(*successor);
  for (const HandlerEdge& handler : block.handlers) visit(*handler.block);
}

bool reads_local(const Instruction& instruction) {
  return instruction.loads_local() || instruction.code() == Bytecode::iinc;
}

}  // namespace

MethodAnalysis::MethodAnalysis(const MethodFacts& method, Arena& arena, std::optional<uint32_t> loop_bci)
    : flow(method.code(), arena, loop_bci.value_or(0)),
      liveness(flow, arena),
      kept_(keeps_locals(loop_bci.has_value()) ? arena.make<AssignedLocals>(method, flow, arena) : nullptr),
      ends_life_(arena, method.code().length()),
      in_loop_(arena, flow.blocks().size()),
      must_throw_(arena, flow.blocks().size()),
      last_latch_(arena.make_array<uint32_t>(flow.blocks().size())) {
  Code code = flow.code();
  ArenaVector<Instruction> accesses(arena);
  BitSet live(arena, code.max_locals());
  BitSet caught(arena, code.max_locals());
  std::span<BasicBlock* const> order = flow.reverse_post_order();
  uint32_t first_header = UINT32_MAX;
  for (size_t position = order.size(); position-- > 0;) {
    const BasicBlock& block = *order[position];
    find_ends_of_lives(block, accesses, live, caught);
    for_each_edge(block, [&](const BasicBlock& target) {
      if (target.order > block.order) return;
      last_latch_[target.order] = std::max(last_latch_[target.order], block.order);
      first_header = std::min(first_header, target.order);
    });
    if (first_header <= block.order) in_loop_.add(block.order);

    bool throws = !block.successors.empty() || Instruction(code.instructions(), block.last).code() == Bytecode::athrow;
    for (const BasicBlock* successor : block.successors) throws &= must_throw(*successor);
    if (throws) must_throw_.add(block.order);
  }
}

void MethodAnalysis::find_ends_of_lives(const BasicBlock& block, ArenaVector<Instruction>& accesses, BitSet& live,
                                        BitSet& caught) {
  live.clear();
  caught.clear();
  accesses.clear();
  for (const BasicBlock* successor : block.successors) live.add_all(liveness.live_in(*successor));
  for (const HandlerEdge& handler : block.handlers) caught.add_all(liveness.live_in(*handler.block));
  for (Instruction instruction : instructions(block)) {
    if (instruction.stores_local() || reads_local(instruction)) accesses.push_back(instruction);
  }
  for (auto access = accesses.rbegin(); access != accesses.rend(); ++access) {
    size_t first = access->local_index();
    size_t last = first + slots_of(local_type(*access)) - 1;
    if (!live.contains(last) && !caught.contains(last)) ends_life_.add(access->bci());
    for (size_t slot : {first, last}) access->stores_local() ? live.remove(slot) : live.add(slot);
  }
}

// A loop's blocks come after its header in reverse post-order, and no later than the latches of the loops among them.
uint32_t MethodAnalysis::last_of_loop(const BasicBlock& header) const {
  uint32_t last = header.order;
  for (uint32_t order = header.order; order <= last; order++) last = std::max(last, last_latch_[order]);
  return last;
}

bool MethodAnalysis::is_worth_peeling(const BasicBlock& header) const {
  uint32_t size = 0;
  bool accesses_memory = false;
  for (uint32_t order = header.order, last = last_of_loop(header); order <= last; order++) {
    const BasicBlock& block = *flow.reverse_post_order()[order];
    size += block.end - block.start;
    if (size > max_peeled_size || (block.is_loop_header && &block != &header)) return false;
    for (Instruction instruction : instructions(block)) {
      if (instruction.is_invoke() && !must_throw(block)) return false;
      accesses_memory |= instruction.facts().pops.starts_with("AI") || instruction.code() == Bytecode::getfield;
    }
  }
  return accesses_memory;
}

BitSet MethodAnalysis::written_in_loop(const BasicBlock& header, Arena& arena) const {
  BitSet written(arena, flow.code().max_locals());
  for (uint32_t order = header.order, last = last_of_loop(header); order <= last; order++) {
    for (Instruction instruction : instructions(*flow.reverse_post_order()[order])) {
      if (!instruction.stores_local() && instruction.code() != Bytecode::iinc) continue;
      for (int half = 0; half < slots_of(local_type(instruction)); half++)
        written.add(instruction.local_index() + half);
    }
  }
  return written;
}

// In verified code, every read that the value can reach agrees on its type.
BasicType MethodAnalysis::type_of_local(const BasicBlock& block, uint32_t local, Arena& arena) const {
  if (kept_) return kept_->type_of(block, local);
  BitSet seen(arena, flow.blocks().size());
  ArenaVector<const BasicBlock*> pending(1, &block, arena);
  auto follow = [&](const BasicBlock& target) {
    if (seen.contains(target.index) || !liveness.live_in(target).contains(local)) return;
    seen.add(target.index);
    pending.push_back(&target);
  };
  while (!pending.empty()) {
    const BasicBlock& next = *pending.back();
    pending.pop_back();
    bool survives = true;
    for (Instruction instruction : instructions(next)) {
      if (reads_local(instruction) && instruction.local_index() == local) return local_type(instruction);
      if (!instruction.stores_local()) continue;
      survives = local - instruction.local_index() >= static_cast<uint32_t>(slots_of(local_type(instruction)));
      if (!survives) break;
    }
    for (const HandlerEdge& handler : next.handlers) follow(*handler.block);
    for (const BasicBlock* successor : next.successors) {
      if (survives) follow(*successor);
    }
  }
  return BasicType::void_;
}

}  // namespace carafe::compiler
