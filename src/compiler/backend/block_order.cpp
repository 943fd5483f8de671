// Estimates how often each block runs, and orders the blocks: first for the allocator, and then for the processor.
#include "compiler/backend/machine_function.h"

namespace carafe::compiler {
namespace {

constexpr float loop_iterations = 8;
constexpr float cold_weight = 0.001F;
constexpr float highest_frequency = 1e12F;

bool is_back_edge(const Block* from, const Block* to) { return from->id >= to->id; }

// A block that only cold blocks lead to is cold, so the allocator still meets a definition before its uses.
bool is_cold(const MachineFunction& function, const Block& block) {
  if (block.predecessors.empty()) return false;
  const Op last = block.last()->op;
  if (block.is_cold || block.nodes.front()->op == Op::caught || last == Op::deoptimize || last == Op::unwind ||
      last == Op::unreachable) {
    return true;
  }
  return std::all_of(block.predecessors.begin(), block.predecessors.end(),
                     [&](const Block* from) { return is_back_edge(from, &block) || function.block_of(from).is_cold; });
}

float edge_weight(const MachineBlock& from, const MachineBlock& to) {
  if (to.is_cold && !from.is_cold) return cold_weight;
  if (const Node& last = *from.ir.last(); last.op == Op::branch && last.probability > 0) {
    return std::max(from.ir.successors[0] == &to.ir ? last.probability : 1 - last.probability, cold_weight);
  }
  return to.ir.loop_depth < from.ir.loop_depth ? 1 / (loop_iterations - 1) : 1;
}

void spread_frequency(const MachineFunction& function, MachineBlock& block) {
  if (block.loop_last) block.frequency = std::min(block.frequency * loop_iterations, highest_frequency);
  float total = 0;
  for (const Block* successor : block.ir.successors) total += edge_weight(block, function.block_of(successor));
  for (const Block* successor : block.ir.successors) {
    MachineBlock& to = function.block_of(successor);
    if (!is_back_edge(&block.ir, successor)) to.frequency += block.frequency * edge_weight(block, to) / total;
  }
}

void find_loop_last(const MachineFunction& function, MachineBlock& header) {
  for (const Block* predecessor : header.ir.predecessors) {
    MachineBlock& latch = function.block_of(predecessor);
    if (!is_back_edge(predecessor, &header.ir) || latch.is_cold != header.is_cold) continue;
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
  for (Block* block : graph.blocks) {
    blocks_by_id[block->id] = arena.make<MachineBlock>(arena, *block);
    block_of(block).is_cold = is_cold(*this, *block);
  }
  for (bool cold : {false, true}) {
    for (MachineBlock* block : blocks_by_id) {
      if (block->is_cold != cold) continue;
      block->order = blocks.size();
      blocks.push_back(block);
    }
  }
  blocks.front()->frequency = 1;
  for (MachineBlock* block : blocks_by_id) {
    find_loop_last(*this, *block);
    spread_frequency(*this, *block);
  }
}

MachineBlock& jump_target(const MachineFunction& function, const Block* block) {
  while (only_jumps(function.block_of(block))) block = block->successors.front();
  return function.block_of(block);
}

ArenaVector<MachineBlock*> lay_out_blocks(MachineFunction& function) {
  ArenaVector<MachineBlock*> layout{function.arena};
  layout.reserve(function.blocks.size());
  for (MachineBlock* block : function.blocks) {
    if (only_jumps(*block)) continue;
    layout.push_back(block);
    if (block->ir.successors.size() != 1) continue;
    MachineBlock& header = function.block_of(block->ir.successors.front());
    if (header.loop_last != block || !should_rotate(function, header)) continue;
    const auto top = std::find(layout.rbegin(), layout.rend(), &header).base() - 1;
    std::rotate(top, top + 1, layout.end());
  }
  return layout;
}

}  // namespace carafe::compiler
