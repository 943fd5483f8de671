// Estimates how often each block runs, from the profile or else from the shape of the graph, and finds the cold ones.
#include "compiler/backend/machine_function.h"

namespace carafe::compiler {
namespace {

constexpr float guessed_rounds = 8;
constexpr float least_weight = 1e-4F;
constexpr float highest_frequency = 1e12F;
// A block is cold if it runs in fewer rounds of its loop than this, or runs of the code.
constexpr float rare_share = 0.005F;

bool ends_in_failure(const Block& block) {
  const Op last = block.last()->op;
  return block.is_cold || block.nodes.front()->op == Op::caught || last == Op::deoptimize || last == Op::unwind ||
         last == Op::unreachable;
}

// A block that only cold blocks lead to is cold, so the allocator still meets a definition before its uses.
template <typename IsCold>
void mark_cold(const MachineFunction& function, IsCold is_cold) {
  for (MachineBlock* block : function.blocks_by_id.subspan(1)) {
    block->is_cold =
        block->is_cold || is_cold(*block) || std::ranges::all_of(block->ir.predecessors, [&](const Block* from) {
          return from->id >= block->ir.id || function.block_of(from).is_cold;
        });
  }
}

float weight_of(const MachineFunction& function, const Block& from, const Block& to) {
  if (const Node& last = *from.last(); last.op == Op::branch && last.probability > 0) {
    return std::max(from.successors[0] == &to ? last.probability : 1 - last.probability, least_weight);
  }
  if (from.last()->op == Op::switch_ && to.switch_share > 0) return std::max(to.switch_share, least_weight);
  if (function.block_of(&to).is_cold && !function.block_of(&from).is_cold) return least_weight;
  return to.loop_depth < from.loop_depth ? 1 / (guessed_rounds - 1) : 1;
}

// Runs the first of the blocks once, given the rounds of the loops among the others. Gives how often control leaves.
float spread(const MachineFunction& function, std::span<MachineBlock*> blocks, std::span<const float> rounds) {
  for (MachineBlock* block : blocks) block->frequency = 0;
  blocks.front()->frequency = 1;
  float leaving = 0;
  for (MachineBlock* block : blocks) {
    if (block->ir.is_loop_header && block != blocks.front()) {
      block->frequency = std::min(block->frequency * rounds[block->ir.id], highest_frequency);
    }
    for (const Block* successor : block->ir.successors) {
      const float frequency = block->frequency * probability_of(function, block->ir, *successor);
      if (successor->id < blocks.front()->ir.id || successor->id > blocks.back()->ir.id) {
        leaving += frequency;
      } else if (successor->id > block->ir.id) {
        function.block_of(successor).frequency += frequency;
      }
    }
  }
  return leaving;
}

// A block that is seldom reached is still not cold if it leads to a long loop.
void mark_rare(const MachineFunction& function) {
  const std::span<float> peaks = function.arena.make_array<float>(function.blocks_by_id.size());
  for (size_t id = peaks.size(); id-- > 1;) {
    const MachineBlock& block = *function.blocks_by_id[id];
    peaks[id] = std::max(peaks[id], block.frequency);
    peaks[block.ir.dominator->id] = std::max(peaks[block.ir.dominator->id], peaks[id]);
  }
  mark_cold(function, [&](const MachineBlock& block) {
    return peaks[block.ir.id] < rare_share * (block.ir.loop ? function.block_of(block.ir.loop).frequency : 1);
  });
}

}  // namespace

float probability_of(const MachineFunction& function, const Block& from, const Block& to) {
  if (from.successors.size() == 1) return 1;
  return std::min(weight_of(function, from, to) / function.block_of(&from).successor_weight, 1.0F);
}

void estimate_frequencies(const MachineFunction& function) {
  const std::span<MachineBlock*> blocks = function.blocks_by_id;
  mark_cold(function, [](const MachineBlock& block) { return ends_in_failure(block.ir); });
  for (MachineBlock* block : blocks) {
    for (const Block* successor : block->ir.successors)
      block->successor_weight += weight_of(function, block->ir, *successor);
  }
  const std::span<float> rounds = function.arena.make_array<float>(blocks.size());
  for (size_t id = blocks.size(); id-- > 0;) {
    const Block& header = blocks[id]->ir;
    rounds[id] = guessed_rounds;
    if (!header.heads_natural_loop()) continue;
    rounds[id] = 1 / std::max(spread(function, blocks.subspan(id, header.loop_end - id), rounds), least_weight / 2);
  }
  spread(function, blocks, rounds);
  if (function.graph.is_optimizing) mark_rare(function);
}

}  // namespace carafe::compiler
