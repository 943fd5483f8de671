// The locals that hold a value of one type on every path to a block, whether or not anything reads them. A debugger
// may, so where locals are kept (compiler/kept_locals.h) these count as the live ones.
#pragma once

#include "base/bit_set.h"
#include "classfile/control_flow.h"
#include "compiler/vm_query.h"

namespace carafe::compiler {

class AssignedLocals {
 public:
  AssignedLocals(const MethodFacts& method, const ControlFlow& flow, Arena& arena);

  const BitSet& at(const BasicBlock& block) const { return assigned_[block.index]; }
  // Of the value that starts at that local, or void.
  BasicType type_of(const BasicBlock& block, uint32_t local) const { return types_[block.index][local]; }

 private:
  using Types = std::span<BasicType>;

  // Returns whether that told the block anything new.
  bool flow_into(const BasicBlock& block, Types types, Arena& arena);

  std::span<Types> types_;  // Empty for a block that nothing reaches.
  std::span<BitSet> assigned_;
};

}  // namespace carafe::compiler
