// Orders the blocks: first for the allocator, and then for the processor.
#include "base/bit_set.h"
#include "compiler/backend/machine_function.h"

namespace carafe::compiler {
namespace {

// A block is put behind its likeliest predecessor, ahead of the others, if that brings it this share of its runs.
constexpr float dominant_share = 0.6F;

void find_loop_last(const MachineFunction& function, MachineBlock& header) {
  for (const Block* predecessor : header.ir.predecessors) {
    MachineBlock& latch = function.block_of(predecessor);
    if (predecessor->id < header.ir.id || latch.is_cold != header.is_cold) continue;
    if (!header.loop_last || latch.order > header.loop_last->order) header.loop_last = &latch;
  }
}

bool only_jumps(const MachineBlock& block) {
  return block.first == block.last && block.ir.last()->op == Op::jump && block.exit_moves.empty() &&
         block.phis.empty() && !block.ir.is_loop_header && !block.ir.predecessors.empty();
}

// A loop that tests at its top takes two jumps a round. With the test moved to the bottom, it takes one.
bool should_rotate(const MachineFunction& function, const MachineBlock& header) {
  if (!header.loop_last || header.is_cold || header.ir.last()->op != Op::branch || only_jumps(*header.loop_last)) {
    return false;
  }
  return std::any_of(header.ir.successors.begin(), header.ir.successors.end(), [&](const Block* successor) {
    return function.block_of(successor).order > header.loop_last->order;
  });
}

// Follows the likeliest edges, so that the usual path falls through. A loop's hot blocks stay together.
class Layout {
 public:
  explicit Layout(const MachineFunction& function)
      : function_(function), placed_(function.arena, function.blocks.size()), blocks_(function.arena) {
    blocks_.reserve(function.blocks.size());
  }

  ArenaVector<MachineBlock*> run() {
    place_all(nullptr);
    for (MachineBlock* block : function_.blocks) {
      if (block->is_cold) place(*block);
    }
    return std::move(blocks_);
  }

 private:
  // Of the loop with that header, or of the whole function.
  void place_all(const Block* loop) {
    const size_t end = loop ? loop->loop_end : function_.blocks.size();
    for (size_t id = loop ? loop->id : 0; id < end; id++) {
      for (MachineBlock* next = function_.blocks_by_id[id]; next && is_waiting(*next);) {
        const Block& block = next->ir;
        const bool is_inner_loop = block.heads_natural_loop() && &block != loop;
        is_inner_loop ? place_all(&block) : place(*next);
        next = likeliest_after(block.id, is_inner_loop ? block.loop_end : block.id + 1, loop);
      }
    }
  }

  bool is_waiting(const MachineBlock& block) const { return !block.is_cold && !placed_.contains(block.ir.id); }

  // The block of `loop` that should follow those with these ids.
  MachineBlock* likeliest_after(size_t first, size_t end, const Block* loop) const {
    MachineBlock* best = nullptr;
    float best_frequency = 0;
    for (const MachineBlock* from : function_.blocks_by_id.subspan(first, end - first)) {
      for (const Block* successor : from->ir.successors) {
        MachineBlock& to = function_.block_of(successor);
        const Block* around = successor->heads_natural_loop() ? successor->outer_loop : successor->loop;
        if (!is_waiting(to) || around != loop) continue;
        const float frequency = from->frequency * probability_of(function_, from->ir, *successor);
        if (frequency <= best_frequency || !may_follow(to, frequency)) continue;
        best = &to;
        best_frequency = frequency;
      }
    }
    return best;
  }

  bool may_follow(const MachineBlock& block, float edge_frequency) const {
    return edge_frequency >= dominant_share * block.frequency ||
           std::ranges::none_of(block.ir.predecessors, [&](const Block* from) {
             return from->id < block.ir.id && is_waiting(function_.block_of(from));
           });
  }

  void place(MachineBlock& block) {
    placed_.add(block.ir.id);
    if (only_jumps(block)) return;
    blocks_.push_back(&block);
    if (block.ir.successors.size() != 1) return;
    MachineBlock& header = function_.block_of(block.ir.successors.front());
    if (header.loop_last != &block || !should_rotate(function_, header)) return;
    const auto top = std::find(blocks_.rbegin(), blocks_.rend(), &header);
    if (top != blocks_.rend()) std::rotate(top.base() - 1, top.base(), blocks_.end());
  }

  const MachineFunction& function_;
  BitSet placed_;  // By id.
  ArenaVector<MachineBlock*> blocks_;
};

}  // namespace

MachineFunction::MachineFunction(Graph& graph)
    : graph(graph),
      arena(graph.arena),
      values(arena.make_array<MachineValue*>(graph.node_count())),
      blocks_by_id(arena.make_array<MachineBlock*>(graph.blocks.size())),
      blocks(arena),
      calls(arena),
      spilled(arena) {
  blocks.reserve(graph.blocks.size());
  for (Block* block : graph.blocks) blocks_by_id[block->id] = arena.make<MachineBlock>(arena, *block);
  estimate_frequencies(*this);
  for (bool cold : {false, true}) {
    for (MachineBlock* block : blocks_by_id) {
      if (block->is_cold != cold) continue;
      block->order = blocks.size();
      blocks.push_back(block);
    }
  }
  for (MachineBlock* block : blocks_by_id) find_loop_last(*this, *block);
}

MachineBlock& jump_target(const MachineFunction& function, const Block* block) {
  while (only_jumps(function.block_of(block))) block = block->successors.front();
  return function.block_of(block);
}

ArenaVector<MachineBlock*> lay_out_blocks(MachineFunction& function) { return Layout(function).run(); }

}  // namespace carafe::compiler
