// Checkpoints only lend their states to nodes that passes add. Left in, they would keep those states' values alive.

#include "compiler/passes/passes.h"

namespace carafe::compiler {

bool drop_checkpoints(Graph& graph) {
  for (Block* block : graph.blocks)
    std::erase_if(block->nodes, [](const Node* node) { return node->op == Op::checkpoint; });
  return false;
}

}  // namespace carafe::compiler
