// Takes from each gate the answers that a dominating gate has confirmed, and removes the gates that are left with none.
//
// A gate would keep the loop passes from moving loads, so a loop without calls has all its answers confirmed before it
// starts. Tier 4 compiles only paths that have run, so that seldom asks for too much.

#include "compiler/passes/passes.h"

namespace carafe::compiler {
namespace {

bool is_java_call(const Node* node) { return node->op >= Op::call_direct && node->op <= Op::call_interface; }

void gather_before_loop(Graph& graph, Block& header) {
  const std::span<Block* const> blocks = std::span(graph.blocks).subspan(header.id, header.loop_end - header.id);
  ArenaVector<Node*>& before = header.dominator->nodes;
  if (before.size() < 2 || before.end()[-2]->op != Op::checkpoint || !is_before_loop(*before.end()[-2])) return;
  auto calls = [](const Block* block) { return !block->is_cold && std::ranges::any_of(block->nodes, is_java_call); };
  if (std::ranges::any_of(blocks, calls)) return;

  Node* first = nullptr;
  for (Block* block : blocks) {
    std::erase_if(block->nodes, [&](Node* node) {
      if (node->op != Op::gate) return false;
      if (!first) first = node;
      std::vector<uint32_t>& answers = (*graph.gates)[node->index];
      std::vector<uint32_t>& gathered = (*graph.gates)[first->index];
      if (node != first) gathered.insert(gathered.end(), answers.begin(), answers.end());
      return true;
    });
  }
  if (!first) return;
  first->state = before.end()[-2]->state;
  first->block = header.dominator;
  before.insert(before.end() - 2, first);
}

}  // namespace

bool merge_gates(Graph& graph) {
  for (Block* block : graph.blocks) {
    if (block->heads_natural_loop()) gather_before_loop(graph, *block);
  }
  // In preorder, a block that does not dominate this one dominates no later one either.
  ArenaVector<const Block*> confirmed_in(graph.arena);
  auto keep_new = [&](std::vector<uint32_t>& answers, const Block& block) {
    std::erase_if(answers, [&](uint32_t answer) {
      if (answer >= confirmed_in.size()) confirmed_in.resize((2 * answer) + 16);
      if (confirmed_in[answer] && confirmed_in[answer]->dominates(block)) return true;
      confirmed_in[answer] = &block;
      return false;
    });
    return !answers.empty();
  };
  keep_new(graph.gates->front(), *graph.entry());
  for (Block* block : graph.dominator_preorder) {
    std::erase_if(block->nodes, [&](const Node* node) {
      return node->op == Op::gate && !keep_new((*graph.gates)[node->index], *block);
    });
  }
  return false;
}

}  // namespace carafe::compiler
