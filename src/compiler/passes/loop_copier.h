// Makes copies of a loop, or of one round of it.
//
// The copies leave to the same blocks as the loop. So a value of the loop that is used after it needs a phi at each
// exit, and wherever the ways from those meet.
#pragma once

#include "base/hash_map.h"
#include "compiler/passes/loops.h"

namespace carafe::compiler {

class LoopCopier {
 public:
  static bool can_copy(const Graph& graph, const Loop& loop);

  // If there is a `test`, the copies do not leave where that block does.
  LoopCopier(Graph& graph, const Loop& loop, const Block* test = nullptr);

  // Copies a round that starts with those values for the header's phis. Gives the copy of the header. That of the latch
  // lacks its jump.
  Block& copy_round(std::span<Node* const> phi_values);
  // Copies the loop as a loop, and gives its header. That lists the same preheader, which does not list it.
  Block& copy_loop();
  // After the last copy. The graph's blocks must not have been ordered meanwhile.
  void repair_later_uses();

  // The state with other values, or itself if none of them is replaced.
  FrameState* map_state(FrameState* state, FunctionRef<Node*(Node*)> replace);

  // These are about the latest copy.
  Node* copy_of(Node* node) const { return twin_in(copies_.back(), node); }
  Block& copy_of(const Block& block) const { return *twin_blocks_[block.id]; }
  // What the header's phis would have in the next round.
  std::span<Node*> next_values() const;

 private:
  using Twins = std::vector<Node*>;  // By the original's id.

  static Node* twin_in(const Twins& twins, Node* node) {
    return node && node->id < twins.size() && twins[node->id] ? twins[node->id] : node;
  }
  Node* make_twin(const Node& node, Block& block);
  void connect(Block& original);
  Block& add_edge_block(Block& from, Block& to);
  Node* value_in(Block& start, Node* value);

  Graph& graph_;
  const Loop& loop_;
  const Block* test_;
  const uint32_t old_node_count_;
  std::span<Block*> old_blocks_;
  std::span<Block*> twin_blocks_;  // By id.
  // By the id of a block that the loop leaves to. Its predecessors then come from the loop, and from each copy in turn.
  std::span<bool> is_shared_exit_;
  std::vector<Twins> copies_;
  ArenaVector<std::pair<const FrameState*, FrameState*>> mapped_states_;
  HashMap<uint64_t, Node*> phis_;  // By block and value.
  std::vector<Node*> new_objects_;
};

}  // namespace carafe::compiler
