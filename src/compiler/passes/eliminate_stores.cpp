// Drops a store that nothing can see before another overwrites it, and one of zero into a new object, which has that
// already. Both look at one block at a time.

#include "compiler/passes/known_memory.h"
#include "compiler/passes/passes.h"

namespace carafe::compiler {
namespace {

constexpr size_t most_remembered = 16;

bool is_plain_store(const Node& node) { return node.op == Op::store && is_plain_access(node); }

// Whether the object was made in this block, and the store is the first since then that could touch its place.
bool stores_initial_zero(std::span<Node* const> earlier, const Node& store) {
  if (!store.input(2)->is_null() && !store.input(2)->is_number(0)) return false;
  const Node* object = store.input(0);
  if (object->op != Op::new_instance && object->op != Op::new_array) return false;
  for (auto node = earlier.rbegin(); node != earlier.rend(); ++node) {
    if (*node == object) return true;
    const bool is_store = is_plain_store(**node);
    if (is_store ? may_overlap(**node, store) : !LocationSet::written_by(**node).is_empty()) break;
  }
  return false;
}

void drop_initial_zeros(ArenaVector<Node*>& nodes) {
  size_t kept = 0;
  for (Node* node : nodes) {
    const size_t searched = std::min(kept, 4 * most_remembered);
    const std::span<Node*> earlier = std::span(nodes).first(kept).last(searched);
    if (!is_plain_store(*node) || !stores_initial_zero(earlier, *node)) nodes[kept++] = node;
  }
  nodes.resize(kept);
}

// `later` holds the stores that follow with nothing between that could see memory. Whatever has a state could.
void drop_overwritten(ArenaVector<Node*>& nodes, ArenaVector<const Node*>& later) {
  later.clear();
  for (auto place = nodes.rbegin(); place != nodes.rend(); ++place) {
    const Node& node = **place;
    if (is_plain_store(node)) {
      if (std::ranges::any_of(later, [&](const Node* store) { return is_same_place(*store, node); })) {
        *place = nullptr;
      } else if (later.size() < most_remembered) {
        later.push_back(&node);
      }
    } else if (is_plain_access(node)) {
      std::erase_if(later, [&](const Node* store) { return may_overlap(*store, node); });
    } else if (node.state || node.has(effect::reads | effect::writes)) {
      if (node.op != Op::load || !is_immutable(node.access.location)) later.clear();
    }
  }
  std::erase(nodes, nullptr);
}

}  // namespace

bool eliminate_stores(Graph& graph) {
  ArenaVector<const Node*> later(graph.arena);
  bool has_changed = false;
  for (Block* block : graph.blocks) {
    drop_initial_zeros(block->nodes);
    const size_t left = block->nodes.size();
    drop_overwritten(block->nodes, later);
    has_changed |= block->nodes.size() != left;
  }
  return has_changed;
}

}  // namespace carafe::compiler
