// Simplifies each node, and drops it if one that dominates it has the same value. That goes for a load too, when an
// earlier access says what the place holds. Loads are done in the same walk since each kind of finding feeds the other.

#include "compiler/ir/simplify.h"
#include "compiler/passes/known_memory.h"
#include "compiler/passes/passes.h"

namespace carafe::compiler {
namespace {

bool depends_on_inputs_alone(const Node& node) {
  if (node.op == Op::load || node.op == Op::vector_load) return is_immutable(node.access.location);
  return (node.op >= Op::thread && node.op <= Op::select) || node.op == Op::class_of || node.op == Op::lanewise;
}

// Of an access, this holds the offset and the location, which settle the rest for an immutable one.
int64_t payload_of(const Node& node) { return node.bits; }

size_t hash_of(const Node& node) {
  uint64_t hash = static_cast<uint64_t>(node.op) + payload_of(node);
  for (const Node* input : node.inputs) hash = (hash * 31) + input->id;
  return hash * 0x9e3779b97f4a7c15ULL >> 32;
}

bool are_equal(const Node& a, const Node& b) {
  return a.op == b.op && a.kind() == b.kind() && payload_of(a) == payload_of(b) && a.condition == b.condition &&
         std::equal(a.inputs.begin(), a.inputs.end(), b.inputs.begin());
}

// In the dominator tree's preorder, a node that does not dominate this block will dominate no later one.
Node* find_or_add(std::span<Node*> table, Node& node) {
  for (size_t hash = hash_of(node);; hash++) {
    Node*& slot = table[hash & (table.size() - 1)];
    if (slot && !are_equal(*slot, node)) continue;
    if (slot && slot->block->dominates(*node.block)) return slot;
    slot = &node;
    return nullptr;
  }
}

}  // namespace

bool number_values(Graph& graph) {
  std::span<Node*> table = graph.arena.make_array<Node*>(std::bit_ceil(graph.node_count() + 1));
  KnownMemory memory(graph);
  bool changed = false;
  for (Block* block : graph.dominator_preorder) {
    memory.enter(*block);
    for (Node* node : block->nodes) {
      for (Node*& input : node->inputs) input = current(input);
      Node* same = simplify(graph, node);
      if (same == node) same = depends_on_inputs_alone(*node) ? find_or_add(table, *node) : memory.visit(*node);
      node->replacement = same;
      changed |= same != nullptr;
    }
    memory.leave(*block);
  }
  if (changed) graph.apply_replacements();
  return false;
}

}  // namespace carafe::compiler
