// Code that is entered at an inner loop's header has the outer loop's back edge lead there too. This gives the outer
// loop a header of its own, so that the inner one is a loop with one way back again.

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

void separate(Graph& graph, Block& header, Block* latch) {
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
