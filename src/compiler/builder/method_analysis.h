// What the parser needs to know about a method's code before it starts.
#pragma once

#include <optional>

#include "classfile/liveness.h"
#include "compiler/builder/assigned_locals.h"

namespace carafe::compiler {

class MethodAnalysis {
 public:
  // Without a loop's bci, the code is entered at its start.
  MethodAnalysis(const MethodFacts& method, Arena& arena, std::optional<uint32_t> loop_bci = std::nullopt);

  const ControlFlow flow;
  const Liveness liveness;

  const BitSet& live_in(const BasicBlock& block) const { return kept_ ? kept_->at(block) : liveness.live_in(block); }
  // Whether the local that the instruction loads, stores or increments is dead after it.
  bool ends_life(uint32_t bci) const { return !kept_ && ends_life_.contains(bci); }
  bool is_in_loop(const BasicBlock& block) const { return in_loop_.contains(block.order); }
  // Whether all paths from the block end in `athrow`.
  bool must_throw(const BasicBlock& block) const { return must_throw_.contains(block.order); }
  // The loop's blocks are among those from its header up to this place in the order.
  uint32_t last_of_loop(const BasicBlock& header) const;
  // Whether it is a small innermost loop that reads arrays or fields, and has no call that could change them.
  bool is_worth_peeling(const BasicBlock& header) const;
  // The locals that may be written between a loop's header and an edge back to it.
  BitSet written_in_loop(const BasicBlock& header, Arena& arena) const;
  // The type of the live value that starts at that local when the block is entered.
  BasicType type_of_local(const BasicBlock& block, uint32_t local, Arena& arena) const;

 private:
  void find_ends_of_lives(const BasicBlock& block, ArenaVector<Instruction>& accesses, BitSet& live, BitSet& caught);

  Instructions instructions(const BasicBlock& block) const {
    return Instructions(flow.code().instructions(), block.start, block.end);
  }

  const AssignedLocals* kept_;  // Null unless locals are kept alive.
  BitSet ends_life_;
  BitSet in_loop_;
  BitSet must_throw_;
  std::span<uint32_t> last_latch_;  // By order: that of the last block with an edge back to this one.
};

}  // namespace carafe::compiler
