#include "compiler/ir/validator.h"

#include "base/bit_set.h"

namespace carafe::compiler {
namespace {

bool has_kind(const Node* node, Kind kind) { return node->kind() == kind; }

bool has_fitting_test(const Node& node) {
  Kind a = node.input(0)->kind();
  if (tests_class(node.condition)) return (a == Kind::ref || a == Kind::i64) && has_kind(node.input(1), Kind::i64);
  return has_kind(node.input(1), a) && (a != Kind::ref || !tests_order(node.condition));
}

bool has_fitting_kinds(const Node& node) {
  auto are_of_kind = [&](size_t first, Kind kind) {
    return std::all_of(node.inputs.begin() + first, node.inputs.end(),
                       [&](Node* input) { return has_kind(input, kind); });
  };
  if (node.has(effect::conditional)) return has_fitting_test(node) && are_of_kind(2, node.kind());
  if (node.op >= Op::shift_left && node.op <= Op::rotate_left) {
    return has_kind(node.input(0), node.kind()) && has_kind(node.input(1), Kind::i32);
  }
  if (node.op == Op::phi || (node.op >= Op::add && node.op <= Op::bit_xor) ||
      (node.op >= Op::reverse_bytes && node.op <= Op::round_even)) {
    return are_of_kind(0, node.kind());
  }
  if (facts_of(node.op).payload == Payload::access) {
    Kind stored = node.is_vector_access() ? Kind::vector : kind_of(node.access.type);
    return (has_kind(node.input(0), Kind::ref) || has_kind(node.input(0), Kind::i64)) &&
           is_integer(node.input(1)->kind()) && are_of_kind(2, stored) &&
           node.kind() == (node.op == Op::store || node.op == Op::vector_store ? Kind::none : stored);
  }
  if (node.op == Op::null_check || node.op == Op::class_of || node.op == Op::monitor_enter || node.op == Op::unwind) {
    return are_of_kind(0, Kind::ref);
  }
  return (node.op != Op::new_array && node.op != Op::switch_) || are_of_kind(0, Kind::i32);
}

bool has_fitting_successors(const Block& block) {
  const Node& last = *block.last();
  size_t count = block.successors.size();
  if (last.is_call()) return count == 2 && block.successors[1]->nodes.front()->op == Op::caught;
  if (last.op == Op::switch_) {
    return std::all_of(last.cases.begin(), last.cases.end(), [&](SwitchCase row) { return row.successor < count; });
  }
  return last.has(effect::ends) && count == (last.op == Op::branch ? 2 : last.op == Op::jump ? 1 : 0);
}

class Validator {
 public:
  explicit Validator(const Graph& graph) : graph_(graph), defined_(arena_, graph.node_count()) {}

  std::string run() {
    for (const Block* block : graph_.blocks) {
      block_ = block;
      check_edges();
      for (const Node* phi : block->phis) defined_.add(phi->id);
      for (const Node* node : block->nodes) check_node(*node);
    }
    for (const Block* block : graph_.blocks) {
      block_ = block;
      for (const Node* phi : block->phis) check_phi(*phi);
    }
    return fault_;
  }

 private:
  bool require(bool holds, std::string_view what, std::string_view complaint) {
    if (!holds && fault_.empty()) fault_ = format("in b{}, {} {}", block_->id, what, complaint);
    return holds;
  }

  void check_edges() {
    const Block& block = *block_;
    require(!block.nodes.empty() && has_fitting_successors(block), "the end", "does not fit the successors");
    for (const Block* successor : block.successors) {
      const ArenaVector<Block*>& back = successor->predecessors;
      require(std::count(back.begin(), back.end(), &block) == 1, "a successor", "does not list the block once");
      require(block.successors.size() == 1 || back.size() == 1, "an edge", "is critical");
    }
    for (const Block* predecessor : block.predecessors) {
      const ArenaVector<Block*>& on = predecessor->successors;
      require(std::count(on.begin(), on.end(), &block) == 1, "a predecessor", "does not list the block once");
    }
  }

  bool is_available(const Node* value, const Block& where) const {
    if (value->op == Op::virtual_object || value->op == Op::vector_loop) return value->block->dominates(where);
    return value->is_constant() ||
           (defined_.contains(value->id) && value->kind() != Kind::none && value->block->dominates(where));
  }

  void check_node(const Node& node) {
    const OperationFacts& facts = facts_of(node.op);
    require(node.block == block_ && !node.is_constant() && node.op != Op::phi, facts.name, "does not belong there");
    require(!node.has(effect::ends) || &node == block_->last(), facts.name, "is not last");
    if (require(facts.input_count < 0 || std::cmp_equal(facts.input_count, node.inputs.size()), facts.name,
                "has the wrong number of inputs")) {
      require(has_fitting_kinds(node), facts.name, "has an input of the wrong kind");
    }
    for (const Node* input : node.inputs)
      require(is_available(input, *block_), facts.name, "uses what does not dominate it");
    bool needs_state =
        node.has(effect::traps | effect::safepoint) || (facts.payload == Payload::access && node.access.is_unsafe);
    require(needs_state == (node.state != nullptr), facts.name, needs_state ? "lacks a state" : "has a state");
    for (const FrameState* state = node.state; state; state = state->caller) {
      require(state == node.state || state->resume == Resume::after, facts.name, "has a caller that is not in a call");
      for (const Node* slot : state->slots) {
        require(!slot || is_available(slot, *block_), facts.name, "has in its state what does not dominate it");
      }
    }
    defined_.add(node.id);
  }

  void check_phi(const Node& phi) {
    if (!require(phi.inputs.size() == block_->predecessors.size(), "phi", "has the wrong number of inputs")) return;
    require(std::ranges::count(phi.inputs, Op::virtual_object, &Node::op) == 0, "phi", "has a virtual object");
    require(phi.block == block_ && has_fitting_kinds(phi), "phi", "has an input of the wrong kind");
    for (size_t i = 0; i < phi.inputs.size(); i++) {
      require(is_available(phi.input(i), *block_->predecessors[i]), "phi", "uses what does not dominate its edge");
    }
  }

  const Graph& graph_;
  Arena arena_;
  BitSet defined_;
  const Block* block_ = nullptr;
  std::string fault_;
};

}  // namespace

std::string find_fault(const Graph& graph) { return Validator(graph).run(); }

}  // namespace carafe::compiler
