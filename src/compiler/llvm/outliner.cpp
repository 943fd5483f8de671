// Each value of the region gets a second definition at every exit where it is live. Its uses are mended by a search
// backwards, which leaves phis where ways meet, and which finds out what the exits must give.
#include "compiler/llvm/outliner.h"

#include "base/hash_map.h"
#include "compiler/ir/emitter.h"
#include "compiler/llvm/lowering.h"

namespace carafe::compiler {
namespace {

// Beside an exit that leaves the loop.
constexpr float share_of_detour = 0.01F;

class Outliner {
 public:
  Outliner(Graph& graph, const Region& region)
      : graph_(graph),
        region_(region),
        header_(region.header),
        old_block_count_(graph.blocks.size()),
        old_node_count_(graph.node_count()),
        exit_blocks_(graph.arena),
        results_(graph.arena),
        open_phis_(graph.arena),
        new_objects_(graph.arena),
        edits_(graph.arena),
        mapped_states_(graph.arena) {}

  ArenaVector<ArenaVector<Node*>> run(std::span<Node* const> inputs, std::span<const Exit> exits) {
    add_call(inputs);
    add_switch(exits);
    for (size_t number = 0; number < exits.size(); number++) connect(*exit_blocks_[number], exits[number]);
    mend_uses();
    return std::move(results_);
  }

 private:
  bool is_old(const Block& block) const { return block.id < old_block_count_; }
  bool is_old(const Node& node) const { return node.id < old_node_count_; }

  static Node* put(Node* node, Block& block, ArenaVector<Node*>& list) {
    node->block = &block;
    list.push_back(node);
    return node;
  }

  void add_call(std::span<Node* const> inputs) {
    Block& block = *graph_.add_block();
    block.predecessors.swap(header_.predecessors);
    for (Block* from : block.predecessors) std::ranges::replace(from->successors, &header_, &block);
    call_ = put(graph_.make(Op::call_llvm, Kind::i32, inputs), block, block.nodes);
    call_->index = graph_.llvm_loops.size();
    for (Node* phi : header_.phis)
      std::ranges::replace(call_->inputs, phi, put(graph_.duplicate(*phi), block, block.phis));
  }

  void add_switch(std::span<const Exit> exits) {
    Block& block = *call_->block;
    const std::span<SwitchCase> cases = graph_.arena.make_array<SwitchCase>(exits.size());
    for (uint32_t number = 0; number < exits.size(); number++) {
      cases[number] = {.key = static_cast<int32_t>(number), .successor = number};
      exit_blocks_.push_back(graph_.add_block());
      results_.emplace_back(graph_.arena);
      Graph::add_edge(block, *exit_blocks_.back());
    }
    if (exits.size() < 2) {
      put(graph_.make(exits.empty() ? Op::unreachable : Op::jump, {}), block, block.nodes);
      return;
    }
    Node* choice = put(graph_.make(Op::switch_, {}, {call_}), block, block.nodes);
    choice->cases = {.first = cases.data() + 1, .count = static_cast<uint32_t>(cases.size() - 1)};
  }

  void connect(Block& block, const Exit& exit) {
    if (exit.check) return block.nodes.push_back(make_trap(graph_, *exit.check, block));
    Block& to = *exit.to;
    if (!to.is_cold) block.switch_share = header_.loop_contains(to) ? share_of_detour : 1;
    const size_t edge = to.predecessor_index(exit.from);
    if (exit.from->successors.size() > 1) add_edge_block(*exit.from, to);
    for (Node* phi : to.phis) graph_.add_input(*phi, phi->input(edge));
    Emitter(graph_, &block).jump(to);
  }

  void add_edge_block(Block& from, Block& to) {
    Block& edge = *graph_.add_block();
    edge.switch_share = to.switch_share;
    std::ranges::replace(from.successors, &to, &edge);
    edge.predecessors.swap(to.predecessors);
    Emitter(graph_, &edge).jump(to);
  }

  // Nodes change only at the end, as virtual objects are copied meanwhile.
  void mend_uses() {
    for (Block* block : graph_.blocks) {
      if (block != &header_) mend_phis(*block);
    }
    for (Block* block : graph_.blocks) {
      if (!is_old(*block) || header_.dominates(*block)) mend_nodes(*block);
    }
    while (!open_phis_.empty()) {
      Node* phi = open_phis_.back();
      open_phis_.pop_back();
      for (size_t i = 0; i < phi->inputs.size(); i++)
        phi->inputs[i] = value_in(*phi->block->predecessors[i], phi->input(i));
      phi->block->phis.push_back(phi);
    }
    for (const auto& [use, value] : edits_) *use = value;
    for (Node* object : new_objects_) {
      ArenaVector<Node*>& nodes = object->block->nodes;
      auto opens_block = [](const Node* node) { return node->op == Op::caught || node->op == Op::further_result; };
      nodes.insert(std::ranges::find_if_not(nodes, opens_block), object);
    }
  }

  void mend_phis(Block& block) {
    for (Node* phi : block.phis) {
      for (size_t i = 0; i < phi->inputs.size(); i++) mend(phi->inputs[i], *block.predecessors[i]);
    }
  }

  void mend_nodes(Block& block) {
    mapped_states_.clear();
    for (Node* node : graph_.arena.copy(block.nodes)) {
      for (Node*& input : node->inputs) mend(input, block);
      node->state = state_in(block, node->state);
    }
  }

  void mend(Node*& use, Block& block) {
    if (Node* value = value_in(block, use); value != use) edits_.emplace_back(&use, value);
  }

  FrameState* state_in(Block& block, FrameState* state) {
    if (!state) return nullptr;
    const auto known = std::ranges::find(mapped_states_, state, &std::pair<FrameState*, FrameState*>::first);
    if (known != mapped_states_.end()) return known->second;
    FrameState* mapped = graph_.arena.make<FrameState>(*state);
    mapped->caller = state_in(block, state->caller);
    mapped->slots = graph_.arena.copy(state->slots);
    for (Node*& slot : mapped->slots) slot = value_in(block, slot);
    return mapped_states_.emplace_back(state, mapped).second;
  }

  Node*& definition(const Block& block, const Node& value) {
    return definitions_[(uint64_t{block.id} << 32) | value.id];
  }

  // What stands for the value in a block that its definition used to dominate.
  Node* value_in(Block& start, Node* value) {
    if (!value || value->is_constant() || !is_old(*value) || value->block == &start) return value;
    if (value->op == Op::virtual_object || value->op == Op::thread) {
      return header_.dominates(*value->block) ? object_in(start, *value) : value;
    }
    if (!region_.defines(*value)) return value;
    Block* block = &start;
    for (; block != value->block; block = block->predecessors[0]) {
      // No way from the farthest dominator outside the loop leads here through the loop.
      while (is_old(*block) && !header_.loop_contains(*block) && !header_.loop_contains(*block->dominator)) {
        block = block->dominator;
      }
      if (block->predecessors.size() > 1) return phi_in(*block, *value);
      if (block->predecessors[0] == call_->block) return result_in(*block, *value);
    }
    return value;
  }

  // No phi can carry a description, nor the thread, whose carrier may change. So each block that names it gets one of
  // its own.
  Node* object_in(Block& block, const Node& original) {
    if (Node* known = definition(block, original)) return known;
    Node* object = put(graph_.duplicate(original), block, new_objects_);
    definition(block, original) = object;
    for (Node*& input : object->inputs) input = value_in(block, input);
    return object;
  }

  Node* phi_in(Block& block, Node& value) {
    Node*& phi = definition(block, value);
    if (phi) return phi;
    const ArenaVector<Node*> inputs(block.predecessors.size(), &value, graph_.arena);
    return phi = put(graph_.make(Op::phi, value.type, inputs), block, open_phis_);
  }

  Node* result_in(Block& exit, Node& value) {
    const size_t number = exit.id - exit_blocks_[0]->id;
    if (number == 0 && region_.is_restartable()) {
      return call_->block->phis[std::ranges::find(header_.phis, &value) - header_.phis.begin()];
    }
    Node*& result = definition(exit, value);
    if (result) return result;
    result = graph_.make(Op::further_result, value.type, {call_});
    result->index = results_[number].size();
    result->block = &exit;
    exit.nodes.insert(exit.nodes.begin(), result);
    results_[number].push_back(&value);
    return result;
  }

  Graph& graph_;
  const Region& region_;
  Block& header_;
  const size_t old_block_count_;
  const uint32_t old_node_count_;
  Node* call_ = nullptr;
  ArenaVector<Block*> exit_blocks_;
  ArenaVector<ArenaVector<Node*>> results_;
  HashMap<uint64_t, Node*> definitions_;  // By block and value.
  ArenaVector<Node*> open_phis_;          // Each input is still the value that it stands for.
  ArenaVector<Node*> new_objects_;
  ArenaVector<std::pair<Node**, Node*>> edits_;
  ArenaVector<std::pair<FrameState*, FrameState*>> mapped_states_;  // In the present block.
};

}  // namespace

ArenaVector<ArenaVector<Node*>> outline(Graph& graph, const Region& region, std::span<Node* const> inputs,
                                        std::span<const Exit> exits) {
  return Outliner(graph, region).run(inputs, exits);
}

}  // namespace carafe::compiler
