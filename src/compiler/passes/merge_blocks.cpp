// Appends a block to its only predecessor, if that merely jumps to it.

#include "compiler/passes/passes.h"

namespace carafe::compiler {
namespace {

bool can_absorb_successor(const Block& block) {
  return block.last()->op == Op::jump && block.successors[0]->predecessors.size() == 1;
}

}  // namespace

bool merge_blocks(Graph& graph) {
  bool changed = false;
  bool has_replaced = false;
  for (Block* block : graph.blocks) {
    while (!block->nodes.empty() && can_absorb_successor(*block)) {
      Block& next = *block->successors[0];
      for (Node* phi : next.phis) phi->replacement = phi->input(0);
      has_replaced |= !next.phis.empty();
      block->nodes.pop_back();
      for (Node* node : next.nodes) node->block = block;
      block->nodes.insert(block->nodes.end(), next.nodes.begin(), next.nodes.end());
      next.nodes.clear();
      block->successors = next.successors;
      for (Block* successor : next.successors) successor->predecessors[successor->predecessor_index(&next)] = block;
      changed = true;
    }
  }
  if (changed) order_blocks(graph);
  if (has_replaced) graph.apply_replacements();
  return changed;
}

}  // namespace carafe::compiler
