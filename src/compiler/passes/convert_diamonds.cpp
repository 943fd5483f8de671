// A branch that only chooses between two values becomes a `select`, or a `compare` if they are 1 and 0.

#include "compiler/ir/emitter.h"
#include "compiler/passes/passes.h"

namespace carafe::compiler {
namespace {

// Where the block leads, if it does nothing else.
Block* destination_of(const Block& block) {
  return block.nodes.size() == 1 && block.last()->op == Op::jump ? block.successors[0] : nullptr;
}

bool convert(Graph& graph, Block& block) {
  if (block.last()->op != Op::branch) return false;
  Block* merge = destination_of(*block.successors[0]);
  if (!merge || merge != destination_of(*block.successors[1]) || merge->phis.size() > 1) return false;

  Test test = Test::of(*block.last());
  size_t taken = merge->predecessor_index(block.successors[0]);
  if (!merge->phis.empty()) {
    Node* yes = merge->phis[0]->input(taken);
    Node* no = merge->phis[0]->input(merge->predecessor_index(block.successors[1]));
    bool is_flag = yes->kind() == Kind::i32 &&
                   ((yes->is_number(1) && no->is_number(0)) || (yes->is_number(0) && no->is_number(1)));
    if (!is_flag && (is_floating(yes->kind()) || is_floating(test.a->kind()) || tests_class(test.condition)))
      return false;
    Node* branch = block.last();
    // A branch that is easy to predict is cheaper than waiting for both values.
    if (!is_flag && branch->probability != 0 && std::min(branch->probability, 1 - branch->probability) < 0.05F)
      return false;
    block.nodes.pop_back();
    Emitter emit(graph, &block);
    merge->phis[0]->inputs[taken] =
        is_flag ? emit.compare(yes->is_number(1) ? test : !test) : emit.select(test, yes, no);
    block.nodes.push_back(branch);
  }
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
