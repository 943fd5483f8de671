#include "compiler/passes/known_memory.h"

namespace carafe::compiler {
namespace {

constexpr size_t max_known = 24;

Node* value_of(Node* access) { return access->op == Op::store ? access->input(2) : access; }

bool has_same_base(const Node& a, const Node& b) {
  return a.access.location == b.access.location && a.input(0) == b.input(0) && a.input(1) == b.input(1) &&
         a.access.type == b.access.type && a.access.scale == b.access.scale;
}

}  // namespace

bool is_plain_access(const Node& node) {
  return (node.op == Op::load || node.op == Op::store) && !node.access.is_ordered && !node.state &&
         node.access.location > Location::counter;
}

bool is_same_place(const Node& a, const Node& b) { return a.access.offset == b.access.offset && has_same_base(a, b); }

bool may_overlap(const Node& a, const Node& b) {
  return a.access.location == b.access.location &&
         (!has_same_base(a, b) || std::abs(int64_t{a.access.offset} - b.access.offset) < size_of(a.access.type));
}

LocationSet LocationSet::written_by(const Node& node) {
  LocationSet written;
  if (node.has(effect::orders) || (node.op == Op::call_leaf && facts_of(node.function).writes)) {
    written.bits_ = bit_of(Location::any);
  } else if (node.op == Op::store || node.op == Op::vector_store) {
    written.bits_ = bit_of(node.access.location);
  }
  if (node.op == Op::copy_few) written.bits_ = bit_of(location_of(node.narrowed));
  return written;
}

std::span<LocationSet> LocationSet::written_in_loops(Graph& graph) {
  std::span<LocationSet> written = graph.arena.make_array<LocationSet>(graph.blocks.size());
  for (size_t id = graph.blocks.size(); id-- > 0;) {
    const Block& block = *graph.blocks[id];
    if (!block.loop) continue;
    for (const Node* node : block.nodes) written[block.loop->id].bits_ |= written_by(*node).bits_;
    if (block.outer_loop) written[block.outer_loop->id].bits_ |= written[id].bits_;
  }
  return written;
}

KnownMemory::KnownMemory(Graph& graph)
    : arena_(graph.arena),
      written_in_loop_(LocationSet::written_in_loops(graph)),
      at_end_(arena_.make_array<Accesses>(graph.blocks.size())),
      known_(arena_) {
  known_.reserve(max_known);
}

void KnownMemory::forget(LocationSet written) {
  if (!written.is_empty())
    std::erase_if(known_, [&](Node* access) { return written.contains(access->access.location); });
}

// What survives a merge was known on every edge through the very same access, which therefore dominates it.
void KnownMemory::enter(const Block& block) {
  known_.clear();
  bool is_first = true;
  for (const Block* predecessor : block.predecessors) {
    if (block.heads_natural_loop() && block.loop_contains(*predecessor)) continue;
    Accesses there = at_end_[predecessor->id];
    if (std::exchange(is_first, false)) {
      known_.assign(there.begin(), there.end());
    } else {
      std::erase_if(known_, [&](Node* access) { return std::find(there.begin(), there.end(), access) == there.end(); });
    }
  }
  if (block.heads_natural_loop()) forget(written_in_loop_[block.id]);
}

Node* KnownMemory::visit(Node& node) {
  if (!is_plain_access(node)) {
    forget(LocationSet::written_by(node));
    return nullptr;
  }
  if (node.op == Op::load) {
    for (Node* access : known_) {
      if (is_same_place(*access, node)) return value_of(access);
    }
  } else {
    std::erase_if(known_, [&](Node* access) { return may_overlap(*access, node); });
    if (!node.input(2)->type.is_within(Type::stored(node.access.type))) return nullptr;
  }
  if (known_.size() == max_known) known_.erase(known_.begin());
  known_.push_back(&node);
  return nullptr;
}

void KnownMemory::leave(const Block& block) { at_end_[block.id] = arena_.copy(known_); }

}  // namespace carafe::compiler
