#include "classfile/control_flow.h"

#include "base/bit_set.h"

namespace carafe {

ControlFlow::ControlFlow(Code code, Arena& arena, uint32_t entry_bci) : code_(code), subroutine_calls_(arena) {
  split(arena, entry_bci);
  ArenaVector<BasicBlock*> successors(arena);
  ArenaVector<HandlerEdge> handlers(arena);
  for (BasicBlock* block : blocks_) link(*block, arena, successors, handlers);
  sort(block_at(entry_bci), arena);
}

BasicBlock& ControlFlow::block_at(uint32_t bci) const {
  return **std::partition_point(blocks_.begin(), blocks_.end(), [&](BasicBlock* block) { return block->end <= bci; });
}

void ControlFlow::split(Arena& arena, uint32_t entry_bci) {
  BitSet boundaries(arena, code_.length() + 1);
  boundaries.add(entry_bci);
  boundaries.add(code_.length());
  for (int i = 0; i < code_.handler_count(); i++) {
    ExceptionHandler row = code_.handler(i);
    for (uint16_t bci : {row.start, row.end, row.handler}) boundaries.add(bci);
  }
  for (Instruction instruction : Instructions(code_.instructions())) {
    if (instruction.facts().trait < Trait::conditional) continue;
    boundaries.add(instruction.next_bci());
    instruction.for_each_target([&](uint32_t target) { boundaries.add(target); });
    if (instruction.is_jsr()) subroutine_calls_.push_back(instruction);
  }

  ArenaVector<BasicBlock*> blocks(arena);
  uint32_t start = 0;
  for (Instruction instruction : Instructions(code_.instructions())) {
    uint32_t end = instruction.next_bci();
    if (!boundaries.contains(end)) continue;
    auto index = static_cast<uint32_t>(blocks.size());
    blocks.push_back(
        arena.make<BasicBlock>(BasicBlock{.index = index, .start = start, .last = instruction.bci(), .end = end}));
    start = end;
  }
  blocks_ = arena.copy(blocks);
}

void ControlFlow::link(BasicBlock& block, Arena& arena, ArenaVector<BasicBlock*>& successors,
                       ArenaVector<HandlerEdge>& handlers) {
  // In old class files, dead code may run off the end.
  auto lead_to = [&](uint32_t bci) {
    if (bci < code_.length()) successors.push_back(bci == block.end ? blocks_[block.index + 1] : &block_at(bci));
  };
  successors.clear();
  Instruction last(code_.instructions(), block.last);
  if (last.falls_through()) lead_to(block.end);
  last.for_each_target(lead_to);
  if (last.code() == Bytecode::ret) {
    // No instruction loads a return address, so one that is stored at once stays in that local.
    for (Instruction call : subroutine_calls_) {
      Instruction first(code_.instructions(), call.branch_target());
      if (!first.stores_local() || first.local_index() == last.local_index()) lead_to(call.next_bci());
    }
  }
  block.successors = arena.copy(successors);

  handlers.clear();
  for (int i = 0; i < code_.handler_count(); i++) {
    ExceptionHandler row = code_.handler(i);
    if (block.start < row.start || block.start >= row.end) continue;
    handlers.push_back({&block_at(row.handler), row.catch_type});
    if (row.catch_type == 0) break;
  }
  block.handlers = arena.copy(handlers);
}

// Depth first, taking each block's edges backwards: what is finished first comes last.
void ControlFlow::sort(BasicBlock& entry, Arena& arena) {
  struct Visit {
    BasicBlock* block;
    size_t edges_left;
  };
  ArenaVector<Visit> path(arena);
  BitSet on_path(arena, blocks_.size());
  auto enter = [&](BasicBlock& block) {
    block.is_loop_header |= on_path.contains(block.index);
    if (std::exchange(block.is_reachable, true)) return;
    on_path.add(block.index);
    path.push_back({&block, block.successors.size() + block.handlers.size()});
  };

  std::span<BasicBlock*> sorted = arena.make_array<BasicBlock*>(blocks_.size());
  size_t first = sorted.size();
  for (enter(entry); !path.empty();) {
    BasicBlock& block = *path.back().block;
    if (path.back().edges_left == 0) {
      on_path.remove(block.index);
      sorted[--first] = &block;
      path.pop_back();
    } else if (size_t edge = --path.back().edges_left; edge < block.successors.size()) {
      enter(*block.successors[edge]);
    } else {
      enter(*block.handlers[edge - block.successors.size()].block);
    }
  }
  reverse_post_order_ = sorted.subspan(first);
  for (uint32_t order = 0; BasicBlock* block : reverse_post_order_) block->order = order++;
}

}  // namespace carafe
