// Makes copies of a loop's body, one round at a time.
#pragma once

#include "compiler/passes/loops.h"

namespace carafe::compiler {

class LoopCopier {
 public:
  // `blocks` are the loop's, the header first, and perhaps some that leave it and have no successor. Edges to other
  // blocks are not copied.
  LoopCopier(Graph& graph, const Loop& loop, std::span<Block* const> blocks);

  // Copies a round that starts with those values for the header's phis. Gives the copy of the header. That of the latch
  // lacks its jump.
  Block& copy_round(std::span<Node* const> phi_values);

  // These are about the latest round.
  Node* copy_of(Node* node) const {
    return node && node->id < nodes_.size() && nodes_[node->id] ? nodes_[node->id] : node;
  }
  Block& copy_of(const Block& block) const { return *blocks_[block.id]; }
  // What the header's phis would have in the next.
  std::span<Node*> next_values() const;

 private:
  Node* make_twin(const Node& node, Block& block);
  void connect(const Block& block);
  FrameState* copy_of(FrameState* state);

  Graph& graph_;
  const Loop& loop_;
  std::span<Block* const> originals_;
  std::span<Node*> nodes_;    // By the original's id,
  std::span<Block*> blocks_;  // as are these.
  ArenaVector<std::pair<const FrameState*, FrameState*>> states_;
};

}  // namespace carafe::compiler
