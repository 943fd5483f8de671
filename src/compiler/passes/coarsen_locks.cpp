// A monitor that is released only to be taken again a moment later is kept. Unrolling makes such pairs too.
//
//   monitor_exit (of a); x = y + 1; monitor_enter a    -->    x = y + 1
//
// The nodes between have no state, so nothing can find the frame with a monitor too many. They are in one block, so
// other threads wait only a little longer.

#include "compiler/passes/passes.h"

namespace carafe::compiler {
namespace {

constexpr size_t most_nodes_between = 32;

// The newest of the monitors that are held. The list ends where it is no longer known what they are.
struct HeldLock {
  const Node* object;
  const HeldLock* older;
};

// Bytecode may trade one monitor for another in each round.
bool keeps_monitors(const Graph& graph, const Block& header) {
  return header.heads_natural_loop() &&
         std::ranges::none_of(
             std::span(graph.blocks).subspan(header.id, header.loop_end - header.id),
             [](const Block* block) { return std::ranges::count(block->nodes, Op::monitor_exit, &Node::op) != 0; });
}

const HeldLock* held_on_entering(const Graph& graph, const Block& block, std::span<const HeldLock*> held_at_end) {
  if (block.predecessors.empty()) return nullptr;
  const HeldLock* held = held_at_end[(*std::ranges::min_element(block.predecessors, {}, &Block::id))->id];
  if (!held || (block.is_loop_header && !keeps_monitors(graph, block))) return nullptr;
  auto agrees = [&](const Block* from) { return from->id >= block.id || held_at_end[from->id] == held; };
  return std::ranges::all_of(block.predecessors, agrees) ? held : nullptr;
}

// Where the object's monitor is entered again, if that is soon.
Node** find_reentry(std::span<Node*> following, const Node* object) {
  for (Node*& node : following.first(std::min(following.size(), most_nodes_between))) {
    if (node->op == Op::monitor_enter && node->input(0) == object) return &node;
    if (node->state || node->is_call() || node->op == Op::monitor_exit || node->op == Op::spin_hint) break;
  }
  return nullptr;
}

}  // namespace

bool coarsen_locks(Graph& graph) {
  const std::span<const HeldLock*> held_at_end = graph.arena.make_array<const HeldLock*>(graph.blocks.size());
  bool has_changed = false;
  for (Block* block : graph.blocks) {
    const HeldLock* held = held_on_entering(graph, *block, held_at_end);
    for (size_t i = 0; i < block->nodes.size(); i++) {
      const Node* node = block->nodes[i];
      if (node && node->op == Op::monitor_enter) held = graph.arena.make<HeldLock>(node->input(0), held);
      if (!node || node->op != Op::monitor_exit || !held) continue;
      if (Node** reentry = find_reentry(std::span(block->nodes).subspan(i + 1), held->object)) {
        block->nodes[i] = *reentry = nullptr;
        has_changed = true;
      } else {
        held = held->older;
      }
    }
    if (has_changed) std::erase(block->nodes, nullptr);
    held_at_end[block->id] = held;
  }
  return has_changed;
}

}  // namespace carafe::compiler
