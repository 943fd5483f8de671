// Storing null dirties no card. Nor does storing into an object that was allocated since the last safepoint: it is
// young, and it was not there when any marking in progress began. An array in the frame is no part of the heap.

#include "compiler/passes/passes.h"

namespace carafe::compiler {

bool elide_barriers(Graph& graph) {
  std::span<const Node*> fresh_at_end = graph.arena.make_array<const Node*>(graph.blocks.size());
  for (const Block* block : graph.blocks) {
    const Node* fresh = block->predecessors.empty() ? nullptr : fresh_at_end[block->predecessors[0]->id];
    for (const Block* predecessor : block->predecessors) {
      if (fresh_at_end[predecessor->id] != fresh) fresh = nullptr;
    }
    for (Node* node : block->nodes) {
      if (node->has(effect::safepoint))
        fresh = node->op == Op::new_instance || node->op == Op::new_array ? node : nullptr;
      if (node->op != Op::store || node->access.type != BasicType::reference) continue;
      bool is_fresh = node->input(0) == fresh || node->input(0)->op == Op::stack_array;
      node->access.skips_before_store = is_fresh;
      node->access.skips_after_store = node->input(2)->is_null() || is_fresh;
    }
    fresh_at_end[block->id] = fresh;
  }
  return false;
}

}  // namespace carafe::compiler
