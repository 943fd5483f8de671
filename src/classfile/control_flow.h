// The basic blocks of a method's verified code.
//
// A block also ends where the range of an exception handler starts or ends, so all its instructions have the same
// handlers. Calls and other instructions that may throw do not end one.
#pragma once

#include "base/arena.h"
#include "classfile/instruction.h"

namespace carafe {

struct BasicBlock;

struct HandlerEdge {
  BasicBlock* block;
  uint16_t catch_type;  // Zero catches everything.
};

struct BasicBlock {
  uint32_t index;  // In the list of blocks.
  uint32_t start;
  uint32_t last;  // The bci of the last instruction.
  uint32_t end;
  // The next block if control falls through, then the targets in the order of Instruction::for_each_target, repeats
  // included. A `jsr` leads only to its subroutine, and a `ret` to every place to which it might return.
  std::span<BasicBlock*> successors;
  std::span<HandlerEdge> handlers;  // In the order of search, up to the first that catches everything.

  // These count only edges from reachable blocks.
  bool is_reachable;
  bool is_loop_header;  // An edge of either kind comes from a block that is no earlier in reverse post-order.
  uint32_t order;       // In reverse post-order.
};

class ControlFlow {
 public:
  // Reachability, order and loops are as seen from `entry_bci`, which also starts a block.
  ControlFlow(Code code, Arena& arena, uint32_t entry_bci = 0);

  Code code() const { return code_; }
  bool has_subroutines() const { return !subroutine_calls_.empty(); }
  // By bci, unreachable ones too.
  std::span<BasicBlock* const> blocks() const { return blocks_; }
  // The reachable blocks. Where the edges allow it, they keep the order of the code, and handlers come late.
  std::span<BasicBlock* const> reverse_post_order() const { return reverse_post_order_; }
  // The block that holds `bci`.
  BasicBlock& block_at(uint32_t bci) const;

 private:
  void split(Arena& arena, uint32_t entry_bci);
  void link(BasicBlock& block, Arena& arena, ArenaVector<BasicBlock*>& successors, ArenaVector<HandlerEdge>& handlers);
  void sort(BasicBlock& entry, Arena& arena);

  Code code_;
  std::span<BasicBlock*> blocks_;
  std::span<BasicBlock*> reverse_post_order_;
  ArenaVector<Instruction> subroutine_calls_;
};

}  // namespace carafe
