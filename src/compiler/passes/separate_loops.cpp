// Code that is entered at an inner loop's header has the outer loop's back edge lead there too. This gives the outer
// loop a header of its own, so that the inner one is a loop with one way back again, and a checkpoint before it.

#include <array>

#include "compiler/passes/passes.h"

namespace carafe::compiler {
namespace {

// The inner loop's blocks come first, and so does its latch.
Block* inner_latch(const Block& header) {
  if (!header.heads_natural_loop() || header.predecessors.size() != 3) return nullptr;
  Block* sorted[] = {header.predecessors[0], header.predecessors[1], header.predecessors[2]};
  std::ranges::sort(sorted, {}, &Block::id);
  return header.loop_contains(*sorted[1]) ? sorted[1] : nullptr;
}

// The state with which the block jumps to a loop's header, if it has one.
const FrameState* state_at_end(const Block& block) {
  const Node* node = block.nodes.size() < 2 ? nullptr : block.nodes.end()[-2];
  return node && (node->op == Op::checkpoint || node->op == Op::poll) ? node->state : nullptr;
}

// The state at the header, in terms of its phis. Null unless those of all its predecessors show it.
FrameState* state_at(Graph& graph, const Block& header) {
  std::array<const FrameState*, 3> states{};
  std::ranges::transform(header.predecessors, states.begin(), [](const Block* from) { return state_at_end(*from); });
  auto is_like_first = [&](const FrameState* state) {
    return state && !state->caller && state->bci == states[0]->bci && state->slots.size() == states[0]->slots.size();
  };
  if (!std::ranges::all_of(states, is_like_first)) return nullptr;
  FrameState* merged = graph.arena.make<FrameState>(*states[0]);
  merged->slots = graph.arena.copy(merged->slots);
  for (size_t index = 0; Node*& slot : merged->slots) {
    const std::array values{states[0]->slots[index], states[1]->slots[index], states[2]->slots[index]};
    index++;
    // The description of an object differs from edge to edge.
    if (slot && slot->op == Op::virtual_object) return nullptr;
    if (std::ranges::count(values, slot) == std::ssize(values)) continue;
    const auto phi =
        std::ranges::find_if(header.phis, [&](Node* phi) { return std::ranges::equal(phi->inputs, values); });
    if (phi == header.phis.end()) return nullptr;
    slot = *phi;
  }
  return merged;
}

void add_checkpoint(Graph& graph, const Block& header, Block& outer, FrameState* state) {
  for (size_t i = 0; i < header.phis.size(); i++) std::ranges::replace(state->slots, header.phis[i], outer.phis[i]);
  Node* checkpoint = graph.make(Op::checkpoint, {});
  checkpoint->state = state;
  checkpoint->reason = Reason::speculation;
  checkpoint->block = &outer;
  outer.nodes.push_back(checkpoint);
}

void separate(Graph& graph, Block& header, Block* latch) {
  FrameState* state = state_at(graph, header);
  Block& outer = *graph.add_block();
  const size_t kept = header.predecessor_index(latch);
  for (Node* phi : header.phis) {
    outer.phis.push_back(graph.make(Op::phi, phi->type, phi->inputs));
    outer.phis.back()->block = &outer;
    phi->inputs = graph.arena.copy(std::array{outer.phis.back(), phi->input(kept)});
  }
  outer.predecessors = header.predecessors;
  Graph::remove_predecessor(outer, kept);
  for (Block* predecessor : outer.predecessors) predecessor->successors = {&outer};
  if (state) add_checkpoint(graph, header, outer, state);
  outer.nodes.push_back(graph.make(Op::jump, {}));
  outer.last()->block = &outer;
  outer.successors = {&header};
  header.predecessors = {&outer, latch};
}

}  // namespace

bool separate_loops(Graph& graph) {
  const auto header = std::ranges::find_if(graph.blocks, &Block::is_loop_header);
  Block* latch = header == graph.blocks.end() ? nullptr : inner_latch(**header);
  if (!latch) return false;
  separate(graph, **header, latch);
  order_blocks(graph);
  return true;
}

}  // namespace carafe::compiler
