// The part of a natural loop that LLVM can compile: the blocks that the header reaches by numbers, plain accesses and
// checks alone. It is valid until the blocks are ordered again.
#pragma once

#include "base/bit_set.h"
#include "compiler/ir/graph.h"

namespace carafe::compiler {

class Region {
 public:
  Region(Graph& graph, Block& header);

  // Not for a block that was added later.
  bool contains(const Block& block) const { return members_.contains(block.id); }
  bool defines(const Node& value) const { return !value.is_constant() && contains(*value.block); }
  bool has_back_edge() const;
  // As in LlvmLoop.
  bool is_restartable() const { return !writes && may_fault_; }

  Block& header;
  ArenaVector<Block*> blocks;  // In the graph's order.
  bool writes = false;

 private:
  bool can_take(const Node& node) const;

  VmQuery& vm_;
  BitSet members_;
  bool may_fault_ = false;
};

// Where control leaves a region: along an edge, or where a check fails.
struct Exit {
  Block* from = nullptr;
  Block* to = nullptr;
  const Node* check = nullptr;
};

}  // namespace carafe::compiler
