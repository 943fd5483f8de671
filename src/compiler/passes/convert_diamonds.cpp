// A branch that only chooses between two values becomes a `select`, or a `compare` if they are 1 and 0. If the profile
// says that it is hard to predict, it may choose a few, and each side may do a little arithmetic first,
// and make a check.

#include "compiler/ir/emitter.h"
#include "compiler/passes/passes.h"

namespace carafe::compiler {
namespace {

// In the share of the less likely side.
constexpr float easy_to_predict = 0.05F;
constexpr float hard_to_predict = 0.2F;
// Of the selects, and the nodes of both sides.
constexpr size_t most_work = 6;

bool is_free(const Node* node) { return node->op == Op::jump || node->op == Op::virtual_object; }

// Where the block leads, if it does nothing else but what may be done in any case.
Block* destination_of(const Block& block) {
  auto is_cheap = [](const Node* node) {
    if (node->op == Op::guard) return is_integer(node->input(0)->kind());
    return is_free(node) || (is_integer(node->kind()) && node->op >= Op::add && !node->has(~effect::commutes));
  };
  return block.last()->op == Op::jump && std::ranges::all_of(block.nodes, is_cheap) ? block.successors[0] : nullptr;
}

bool is_flag(const Node* yes, const Node* no) {
  return yes->kind() == Kind::i32 &&
         ((yes->is_number(1) && no->is_number(0)) || (yes->is_number(0) && no->is_number(1)));
}

bool is_worth_converting(const Block& block, const Block& merge, size_t taken, size_t other) {
  const Node& branch = *block.last();
  size_t work = 0;
  for (const Block* side : block.successors) work += side->nodes.size() - std::ranges::count_if(side->nodes, is_free);
  bool needs_select = false;
  for (const Node* phi : merge.phis) {
    if (phi->input(taken) == phi->input(other)) continue;
    work++;
    needs_select |= !is_flag(phi->input(taken), phi->input(other));
    if (is_floating(phi->kind()) || phi->kind() == Kind::vector) return false;
  }
  const bool has_guard = std::ranges::any_of(
      block.successors, [](const Block* side) { return std::ranges::count(side->nodes, Op::guard, &Node::op) != 0; });
  if (needs_select && (is_floating(branch.input(0)->kind()) || tests_class(branch.condition))) return false;
  // A branch that is easy to predict is cheaper than waiting for both values.
  const float rarer = std::min(branch.probability, 1 - branch.probability);
  if (work > 1 || has_guard) return work <= most_work && rarer >= hard_to_predict && !tests_class(branch.condition);
  return !needs_select || branch.probability == 0 || rarer >= easy_to_predict;
}

// Makes it hold whenever its side is not taken. So it fails only where its state is true.
void excuse_guard(Emitter& emit, Node& guard, const Test& is_not_taken) {
  Node* excuse = emit.compare(is_not_taken);
  Node* holds = emit(Op::bit_or, excuse, emit.compare(Test::of(guard)));
  Test{Condition::not_equal, holds, emit.graph.i32(0)}.store_in(guard);
}

bool convert(Graph& graph, Block& block) {
  if (block.last()->op != Op::branch) return false;
  Block* merge = destination_of(*block.successors[0]);
  if (!merge || merge != destination_of(*block.successors[1])) return false;
  const size_t taken = merge->predecessor_index(block.successors[0]);
  const size_t other = merge->predecessor_index(block.successors[1]);
  if (!is_worth_converting(block, *merge, taken, other)) return false;

  Node* branch = block.last();
  block.nodes.pop_back();
  Emitter emit(graph, &block);
  const Test test = Test::of(*branch);
  for (Block* side : block.successors) {
    for (Node* node : std::span(side->nodes).first(side->nodes.size() - 1)) {
      if (node->op == Op::guard) excuse_guard(emit, *node, side == block.successors[0] ? !test : test);
      node->block = &block;
      block.nodes.push_back(node);
    }
    side->nodes.erase(side->nodes.begin(), side->nodes.end() - 1);
  }
  for (Node* phi : merge->phis) {
    Node* yes = phi->input(taken);
    Node* no = phi->input(other);
    if (yes == no) continue;
    phi->inputs[taken] = is_flag(yes, no) ? emit.compare(yes->is_number(1) ? test : !test) : emit.select(test, yes, no);
  }
  block.nodes.push_back(branch);
  Graph::end_with(block, Op::jump, block.successors[0]);
  return true;
}

}  // namespace

bool convert_diamonds(Graph& graph) {
  bool changed = false;
  for (Block* block : graph.blocks) changed |= convert(graph, *block);
  if (changed) order_blocks(graph);
  return changed;
}

}  // namespace carafe::compiler
