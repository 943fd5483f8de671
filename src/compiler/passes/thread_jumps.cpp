// A flag that is set only to be tested, as an inlined predicate's result is, need not exist:
//
//   a: jump m    b: jump m                   a: jump yes    b: jump no
//   m: branch phi(1, 0) != 0, yes, no   =>

#include "compiler/ir/conditions.h"
#include "compiler/passes/passes.h"

namespace carafe::compiler {
namespace {

// Whether the block has one phi, and nothing else but `op`.
bool only_merges(const Block& block, Op op) {
  return block.phis.size() == 1 && block.nodes.size() == 1 && block.last()->op == op && !block.is_loop_header;
}

bool tests_its_phi(const Block& block) {
  return only_merges(block, Op::branch) && block.last()->input(0) == block.phis[0] &&
         block.last()->input(1)->is_constant();
}

std::span<uint32_t> count_uses(Graph& graph) {
  std::span<uint32_t> uses = graph.arena.make_array<uint32_t>(graph.node_count());
  auto count = [&](std::span<Node*> values) {
    for (const Node* value : values) {
      if (value) uses[value->id]++;
    }
  };
  for (const Block* block : graph.blocks) {
    for (const Node* phi : block->phis) count(phi->inputs);
    for (const Node* node : block->nodes) count(node->inputs);
  }
  graph.visit_states([&](FrameState& state) { count(state.slots); });
  return uses;
}

void redirect(Block& from, Block& to) {
  from.successors.clear();
  Graph::add_edge(from, to);
}

// Where the phi's input is another phi that serves nothing else, the two become one.
void absorb_merges(Graph& graph, Block& block, std::span<const uint32_t> uses) {
  Node& phi = *block.phis[0];
  for (size_t i = 0; i < block.predecessors.size();) {
    Block& merge = *block.predecessors[i];
    if (!only_merges(merge, Op::jump) || merge.phis[0] != phi.input(i) || uses[phi.input(i)->id] != 1) {
      i++;
      continue;
    }
    Graph::remove_predecessor(block, i);
    for (size_t j = 0; j < merge.predecessors.size(); j++) {
      redirect(*merge.predecessors[j], block);
      graph.add_input(phi, merge.phis[0]->input(j));
    }
  }
}

// The block at which the branch's edge can be joined by others.
Block& open_successor(Graph& graph, Block& block, size_t position) {
  Block& target = *block.successors[position];
  Block& edge = *graph.add_block();
  edge.nodes.push_back(graph.make(Op::jump, {}));
  edge.last()->block = &edge;
  edge.predecessors.push_back(&block);
  block.successors[position] = &edge;
  target.predecessors.clear();
  Graph::add_edge(edge, target);
  return target;
}

void thread(Graph& graph, Block& block) {
  Block* targets[2] = {};
  for (size_t i = block.predecessors.size(); i-- > 0;) {
    Test test = Test::of(*block.last());
    test.a = block.phis[0]->input(i);
    std::optional<bool> holds = decide(graph, test);
    if (!holds) continue;
    size_t position = *holds ? 0 : 1;
    if (!targets[position]) targets[position] = &open_successor(graph, block, position);
    redirect(*block.predecessors[i], *targets[position]);
    Graph::remove_predecessor(block, i);
  }
}

}  // namespace

bool thread_jumps(Graph& graph) {
  std::span<uint32_t> uses;
  for (size_t id = 0, count = graph.blocks.size(); id < count; id++) {
    Block& block = *graph.blocks[id];
    if (!tests_its_phi(block)) continue;
    if (uses.empty()) uses = count_uses(graph);
    if (uses[block.phis[0]->id] != 1) continue;
    absorb_merges(graph, block, uses);
    thread(graph, block);
  }
  if (!uses.empty()) order_blocks(graph);
  return !uses.empty();
}

}  // namespace carafe::compiler
