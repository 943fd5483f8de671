#include "compiler/passes/loop_copier.h"

namespace carafe::compiler {

LoopCopier::LoopCopier(Graph& graph, const Loop& loop, std::span<Block* const> blocks)
    : graph_(graph),
      loop_(loop),
      originals_(blocks),
      nodes_(graph.arena.make_array<Node*>(graph.node_count())),
      blocks_(graph.arena.make_array<Block*>(graph.blocks.size())),
      states_(graph.arena) {}

Node* LoopCopier::make_twin(const Node& node, Block& block) {
  Node* twin = nodes_[node.id] = graph_.duplicate(node);
  twin->block = &block;
  return twin;
}

// All nodes are made before any is given its inputs, since virtual objects may refer to later ones.
Block& LoopCopier::copy_round(std::span<Node* const> phi_values) {
  states_.clear();
  for (size_t i = 0; i < phi_values.size(); i++) nodes_[loop_.header->phis[i]->id] = phi_values[i];
  for (const Block* original : originals_) {
    Block& block = *(blocks_[original->id] = graph_.add_block());
    block.switch_share = original->switch_share;
    if (original != loop_.header) {
      for (const Node* phi : original->phis) block.phis.push_back(make_twin(*phi, block));
    }
    for (const Node* node : original->nodes) block.nodes.push_back(make_twin(*node, block));
  }
  for (const Block* original : originals_) connect(*original);
  copy_of(*loop_.latch).nodes.pop_back();
  return copy_of(*loop_.header);
}

void LoopCopier::connect(const Block& original) {
  Block& block = copy_of(original);
  for (const ArenaVector<Node*>* nodes : {&block.phis, &block.nodes}) {
    for (Node* node : *nodes) {
      for (Node*& input : node->inputs) input = copy_of(input);
      node->state = copy_of(node->state);
    }
  }
  for (const Block* successor : original.successors) {
    if (successor != loop_.header && blocks_[successor->id]) block.successors.push_back(blocks_[successor->id]);
  }
  if (&original == loop_.header) return;
  for (const Block* predecessor : original.predecessors) block.predecessors.push_back(blocks_[predecessor->id]);
}

FrameState* LoopCopier::copy_of(FrameState* state) {
  if (!state) return nullptr;
  for (const auto& [original, copy] : states_) {
    if (original == state) return copy;
  }
  FrameState* caller = copy_of(state->caller);
  FrameState* copy = state;
  if (caller != state->caller || std::ranges::any_of(state->slots, [&](Node* slot) { return copy_of(slot) != slot; })) {
    copy = graph_.arena.make<FrameState>(*state);
    copy->caller = caller;
    copy->slots = graph_.arena.copy(state->slots);
    for (Node*& slot : copy->slots) slot = copy_of(slot);
  }
  states_.emplace_back(state, copy);
  return copy;
}

std::span<Node*> LoopCopier::next_values() const {
  const std::span<Node*> values = graph_.arena.copy(loop_.header->phis);
  for (Node*& value : values) value = copy_of(loop_.next(*value));
  return values;
}

}  // namespace carafe::compiler
