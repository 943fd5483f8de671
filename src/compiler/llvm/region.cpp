#include "compiler/llvm/region.h"

#include "compiler/llvm/lowering.h"

namespace carafe::compiler {

Region::Region(Graph& graph, Block& header)
    : header(header), blocks(graph.arena), vm_(graph.vm), members_(graph.arena, graph.blocks.size()) {
  const std::span<Block*> loop = std::span(graph.blocks).first(header.loop_end).subspan(header.id);
  auto is_store = [](const Node* node) { return node->op == Op::store; };
  writes = std::ranges::any_of(loop, [&](const Block* block) { return std::ranges::any_of(block->nodes, is_store); });

  auto is_reached = [&](const Block& block) {
    return &block == &header || std::ranges::any_of(block.predecessors, [&](Block* from) { return contains(*from); });
  };
  // An irreducible loop may be reached by an edge that goes back.
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (const Block* block : loop) {
      if (contains(*block) || !is_reached(*block)) continue;
      if (!std::ranges::all_of(block->nodes, [&](const Node* node) { return can_take(*node); })) continue;
      members_.add(block->id);
      may_fault_ |= std::ranges::any_of(block->nodes, [](const Node* node) { return may_fault(*node); });
      has_grown = true;
    }
  }
  for (Block* block : loop) {
    if (contains(*block)) blocks.push_back(block);
  }
}

bool Region::has_back_edge() const {
  return std::ranges::any_of(header.predecessors, [&](const Block* from) { return contains(*from); });
}

bool Region::can_take(const Node& node) const {
  if (!can_lower(node)) return node.op == Op::keep_alive || node.op == Op::poll;
  if (!may_fault(node) || !writes) return true;
  const Node& base = *node.input(0);
  return base.kind() == Kind::ref && !base.is_null() &&
         !vm_.has_trapped(node.state->method, node.state->bci, Reason::speculation);
}

}  // namespace carafe::compiler
