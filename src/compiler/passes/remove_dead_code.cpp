// Drops each node that has no effect, and whose value no remaining node or state uses.

#include "base/bit_set.h"
#include "compiler/passes/passes.h"

namespace carafe::compiler {
namespace {

bool has_effect(const Node& node) {
  if (node.op == Op::load) return node.access.is_ordered || node.access.is_unsafe;
  if (node.op == Op::call_runtime) return facts_of(node.function).writes;
  // Asking for too large an array is how programs provoke an OutOfMemoryError.
  return node.has(effect::writes | effect::traps | effect::ends) || node.op == Op::new_array;
}

}  // namespace

bool remove_dead_code(Graph& graph) {
  BitSet live(graph.arena, graph.node_count());
  std::span<Node*> pending = graph.arena.make_array<Node*>(graph.node_count());
  size_t pending_count = 0;
  auto keep = [&](Node* node) {
    if (!node || live.contains(node->id)) return;
    live.add(node->id);
    pending[pending_count++] = node;
  };
  for (const Block* block : graph.blocks) {
    for (Node* node : block->nodes) {
      if (has_effect(*node)) keep(node);
    }
  }
  for (uint32_t mark = graph.new_state_mark(); pending_count > 0;) {
    const Node& node = *pending[--pending_count];
    for (Node* input : node.inputs) keep(input);
    for (FrameState* state = node.state; state && std::exchange(state->mark, mark) != mark; state = state->caller) {
      for (Node* slot : state->slots) keep(slot);
    }
  }
  for (Block* block : graph.blocks) {
    for (ArenaVector<Node*>* nodes : {&block->phis, &block->nodes}) {
      std::erase_if(*nodes, [&](const Node* node) { return !live.contains(node->id); });
    }
  }
  return false;
}

}  // namespace carafe::compiler
