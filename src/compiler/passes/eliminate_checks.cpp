// Decides the null checks, guards, branches and comparisons that follow from the types, or from the checks and
// branches that dominate them. A loop's counter that only rises is known to stay above its start, which with the
// loop's own test removes the bounds checks of the usual loops over arrays; likewise for one that falls.

#include "compiler/passes/known_conditions.h"
#include "compiler/passes/passes.h"

namespace carafe::compiler {
namespace {

// What holds because control came along the block's only edge.
std::optional<Test> test_on_edge_to(const Block& block) {
  if (block.predecessors.size() != 1 || block.predecessors[0]->last()->op != Op::branch) return std::nullopt;
  const Block& from = *block.predecessors[0];
  return from.successors[0] == &block ? Test::of(*from.last()) : !Test::of(*from.last());
}

// Whether a test between the loop's header and `latch` keeps counter + step from wrapping.
bool is_step_guarded(const Node& counter, int64_t step, const Block& latch) {
  for (const Block* block = &latch; block != counter.block; block = block->dominator) {
    std::optional<Test> test = test_on_edge_to(*block);
    if (!test || tests_class(test->condition)) continue;
    if (test->b == &counter) test = {mirrored(test->condition), test->b, test->a};
    if (test->a != &counter) continue;
    const Type& limit = test->b->type;
    switch (step > 0 ? test->condition : mirrored(test->condition)) {
      case Condition::less: return fits<int32_t>(step > 0 ? limit.high + step - 1 : limit.low + step + 1);
      case Condition::less_equal: return fits<int32_t>((step > 0 ? limit.high : limit.low) + step);
      default: continue;
    }
  }
  return false;
}

// How the phi stands to its value on entering the loop, if it only ever moves one way.
std::optional<Test> test_of_counter(Node& phi) {
  const Block& header = *phi.block;
  Node* start = nullptr;
  int64_t direction = 0;
  for (size_t i = 0; i < phi.inputs.size(); i++) {
    Node* next = current(phi.input(i));
    if (!header.loop_contains(*header.predecessors[i])) {
      if (std::exchange(start, next)) return std::nullopt;
    } else if (next != &phi) {
      if (next->op != Op::add || next->input(0) != &phi || !next->input(1)->is_number()) return std::nullopt;
      int64_t step = next->input(1)->bits;
      if (step * direction < 0 || !is_step_guarded(phi, step, *header.predecessors[i])) return std::nullopt;
      direction = step;
    }
  }
  if (!start) return std::nullopt;
  return Test{direction > 0 ? Condition::greater_equal : Condition::less_equal, &phi, start};
}

class CheckEliminator {
 public:
  explicit CheckEliminator(Graph& graph) : graph_(graph), known_(graph) {}

  bool run() {
    for (Block* block : graph_.dominator_preorder) visit(*block);
    if (has_changed_edges_) order_blocks(graph_);
    if (has_replaced_) graph_.apply_replacements();
    return has_changed_edges_;
  }

 private:
  void visit(Block& block) {
    known_.enter(block);
    if (std::optional<Test> test = test_on_edge_to(block)) known_.assume(*test);
    for (Node* phi : block.phis) {
      if (!block.heads_natural_loop() || phi->kind() != Kind::i32) continue;
      if (std::optional<Test> test = test_of_counter(*phi)) assume_of_counter(*test);
    }
    if (graph_.is_optimizing) check_null_before_casts(block.nodes);
    size_t kept = 0;
    for (Node* node : block.nodes) {
      for (Node*& input : node->inputs) input = current(input);
      std::optional<bool> holds = decide(*node);
      if (holds && *holds && node->has(effect::traps)) continue;
      block.nodes[kept++] = node;
      if (holds && node->has(effect::traps)) {
        block.nodes.resize(kept);
        has_changed_edges_ = true;
        return Graph::end_with(block, Op::deoptimize);
      }
      if (holds) settle(*node, *holds);
    }
    block.nodes.resize(kept);
  }

  // A cast lets null pass by a branch of its own. If null is about to fail anyway, that can be left to a fault.
  void check_null_before_casts(ArenaVector<Node*>& nodes) {
    constexpr size_t lookahead = 12;
    for (size_t i = 0; i < nodes.size(); i++) {
      const Node& cast = *nodes[i];
      if (cast.op != Op::guard || cast.condition != Condition::castable) continue;
      const std::span<Node*> near = std::span(nodes).subspan(i, std::min(nodes.size() - i, lookahead));
      const auto check = std::ranges::find_if(
          near, [&](const Node* node) { return node->op == Op::null_check && node->input(0) == cast.input(0); });
      if (check == near.end() || graph_.vm.has_trapped(cast.state->method, cast.state->bci, Reason::null_check))
        continue;
      (*check)->state = cast.state;
      std::rotate(near.begin(), check, check + 1);
      i++;
    }
  }

  void assume_of_counter(const Test& test) {
    known_.assume(test);
    if (test.condition == Condition::greater_equal) test.a->type.low = std::max(test.a->type.low, test.b->type.low);
    if (test.condition == Condition::less_equal) test.a->type.high = std::min(test.a->type.high, test.b->type.high);
  }

  std::optional<bool> decide(Node& node) {
    bool is_null_check = node.op == Op::null_check;
    if (!is_null_check && !node.has(effect::conditional)) return std::nullopt;
    Test test = is_null_check ? Test{Condition::not_equal, node.input(0), graph_.null()} : Test::of(node);
    if (std::optional<bool> holds = known_.decide(test)) return holds;
    if (!is_null_check && node.op != Op::select) test.store_in(node);
    if (node.has(effect::traps)) known_.assume(test);
    return std::nullopt;
  }

  void settle(Node& node, bool holds) {
    if (node.op == Op::branch) {
      Graph::end_with(*node.block, Op::jump, node.block->successors[holds ? 0 : 1]);
      has_changed_edges_ = true;
    } else {
      node.replacement = node.op == Op::compare ? graph_.i32(holds ? 1 : 0) : node.input(holds ? 2 : 3);
      has_replaced_ = true;
    }
  }

  Graph& graph_;
  KnownConditions known_;
  bool has_changed_edges_ = false;
  bool has_replaced_ = false;
};

}  // namespace

bool eliminate_checks(Graph& graph) { return CheckEliminator(graph).run(); }

}  // namespace carafe::compiler
