#include "compiler/passes/loop_copier.h"

namespace carafe::compiler {

// A gate may stand between a test and the constants that it names. An array in the frame cannot pass a phi.
bool LoopCopier::can_copy(const Graph& graph, const Loop& loop) {
  auto is_odd = [](const Node* node) { return node->op == Op::gate || node->op == Op::stack_array; };
  auto is_exit_with_phis = [&](const Block* next) { return !loop.header->loop_contains(*next) && !next->phis.empty(); };
  return std::ranges::none_of(loop.blocks(graph), [&](const Block* block) {
    return block->last()->is_call() || std::ranges::any_of(block->nodes, is_odd) ||
           std::ranges::any_of(block->successors, is_exit_with_phis);
  });
}

LoopCopier::LoopCopier(Graph& graph, const Loop& loop, const Block* test)
    : graph_(graph),
      loop_(loop),
      test_(test),
      old_node_count_(graph.node_count()),
      old_blocks_(graph.arena.copy(graph.blocks)),
      twin_blocks_(graph.arena.make_array<Block*>(old_blocks_.size())),
      is_shared_exit_(graph.arena.make_array<bool>(old_blocks_.size())),
      mapped_states_(graph.arena) {}

Node* LoopCopier::make_twin(const Node& node, Block& block) {
  Node* twin = copies_.back()[node.id] = graph_.duplicate(node);
  twin->block = &block;
  return twin;
}

// All nodes are made before any is given its inputs, since virtual objects may refer to later ones.
Block& LoopCopier::copy_round(std::span<Node* const> phi_values) {
  const std::span<Block*> originals = old_blocks_.first(loop_.header->loop_end).subspan(loop_.header->id);
  mapped_states_.clear();
  copies_.emplace_back(old_node_count_);
  for (size_t i = 0; i < phi_values.size(); i++) copies_.back()[loop_.header->phis[i]->id] = phi_values[i];
  for (const Block* original : originals) {
    Block& block = *(twin_blocks_[original->id] = graph_.add_block());
    block.switch_share = original->switch_share;
    if (original != loop_.header) {
      for (const Node* phi : original->phis) block.phis.push_back(make_twin(*phi, block));
    }
    for (const Node* node : original->nodes) block.nodes.push_back(make_twin(*node, block));
  }
  for (Block* original : originals) connect(*original);
  copy_of(*loop_.latch).nodes.pop_back();
  return copy_of(*loop_.header);
}

Block& LoopCopier::copy_loop() {
  const std::span<Node*> phis = graph_.arena.copy(loop_.header->phis);
  for (Node*& phi : phis) phi = graph_.duplicate(*phi);
  Block& header = copy_round(phis);
  Emitter(graph_, &copy_of(*loop_.latch)).jump(header);
  const bool is_latch_first = loop_.header->predecessors[0] == loop_.latch;
  header.predecessors.insert(header.predecessors.begin() + (is_latch_first ? 1 : 0), loop_.preheader);
  for (Node* phi : phis) {
    phi->block = &header;
    for (Node*& input : phi->inputs) input = copy_of(input);
    header.phis.push_back(phi);
  }
  return header;
}

void LoopCopier::connect(Block& original) {
  Block& block = copy_of(original);
  for (const ArenaVector<Node*>* nodes : {&block.phis, &block.nodes}) {
    for (Node* node : *nodes) {
      for (Node*& input : node->inputs) input = copy_of(input);
      node->state = map_state(node->state, [&](Node* slot) { return copy_of(slot); });
    }
  }
  for (Block*& successor : original.successors) {
    if (loop_.header->loop_contains(*successor)) {
      if (successor != loop_.header) block.successors.push_back(&copy_of(*successor));
    } else if (&original != test_) {
      if (copies_.size() == 1) {
        is_shared_exit_[successor->id] = true;
        successor->predecessors.clear();
        successor = &add_edge_block(original, *successor);
      }
      block.successors.push_back(&add_edge_block(block, *successor->successors[0]));
    }
  }
  if (&original == loop_.header) return;
  for (const Block* predecessor : original.predecessors) block.predecessors.push_back(&copy_of(*predecessor));
}

Block& LoopCopier::add_edge_block(Block& from, Block& to) {
  Block& edge = *graph_.add_block();
  edge.switch_share = to.switch_share;
  edge.predecessors.push_back(&from);
  Emitter(graph_, &edge).jump(to);
  return edge;
}

// The new states share as the old ones did.
FrameState* LoopCopier::map_state(FrameState* state, FunctionRef<Node*(Node*)> replace) {
  if (!state) return nullptr;
  for (const auto& [original, mapped] : mapped_states_) {
    if (original == state) return mapped;
  }
  FrameState* caller = map_state(state->caller, replace);
  FrameState* mapped = state;
  if (caller != state->caller || std::ranges::any_of(state->slots, [&](Node* slot) { return replace(slot) != slot; })) {
    mapped = graph_.arena.make<FrameState>(*state);
    mapped->caller = caller;
    mapped->slots = graph_.arena.copy(state->slots);
    for (Node*& slot : mapped->slots) slot = replace(slot);
  }
  mapped_states_.emplace_back(state, mapped);
  return mapped;
}

std::span<Node*> LoopCopier::next_values() const {
  const std::span<Node*> values = graph_.arena.copy(loop_.header->phis);
  for (Node*& value : values) value = copy_of(loop_.next(*value));
  return values;
}

void LoopCopier::repair_later_uses() {
  if (std::ranges::count(is_shared_exit_, true) == 0) return;
  for (Block* block : old_blocks_) {
    if (loop_.header->loop_contains(*block)) continue;
    for (Node* phi : graph_.arena.copy(block->phis)) {
      if (phi->id >= old_node_count_) continue;
      for (size_t i = 0; i < phi->inputs.size(); i++) phi->inputs[i] = value_in(*block->predecessors[i], phi->input(i));
    }
    if (!loop_.header->dominates(*block)) continue;
    mapped_states_.clear();
    for (Node* node : block->nodes) {
      for (Node*& input : node->inputs) input = value_in(*block, input);
      node->state = map_state(node->state, [&](Node* slot) { return value_in(*block, slot); });
    }
  }
  for (Node* object : new_objects_) object->block->nodes.insert(object->block->nodes.begin(), object);
  new_objects_.clear();
}

// What stands for the value in a block outside the loop. That is the same as in its farthest dominator outside the
// loop, since no way from there to the block passes through the loop.
Node* LoopCopier::value_in(Block& start, Node* value) {
  if (!value || loop_.is_invariant(value)) return value;
  Block* block = &start;
  while (!loop_.header->loop_contains(*block->dominator)) block = block->dominator;
  if (block->predecessors.size() == 1) return value;
  const uint64_t key = (uint64_t{block->id} << 32) | value->id;
  if (const auto known = phis_.find(key); known != phis_.end()) return known->second;
  if (value->op == Op::virtual_object || value->op == Op::thread) {
    // No phi can carry a description, nor the thread, whose carrier may change. The block gets one of its own.
    Node* object = phis_[key] = graph_.duplicate(*value);
    object->block = block;
    new_objects_.push_back(object);
    for (Node*& input : object->inputs) input = value_in(*block, input);
    return object;
  }
  const ArenaVector<Node*> inputs(block->predecessors.size(), value, graph_.arena);
  Node* phi = phis_[key] = graph_.make(Op::phi, value->type, inputs);
  phi->block = block;
  block->phis.push_back(phi);
  for (size_t i = 0; i < inputs.size(); i++) {
    if (!is_shared_exit_[block->id]) {
      phi->inputs[i] = value_in(*block->predecessors[i], value);
    } else if (i > 0) {
      phi->inputs[i] = twin_in(copies_[i - 1], value);
    }
  }
  return phi;
}

}  // namespace carafe::compiler
