// Which locals may yet be read before they are written.
//
// Any instruction may be left by an exception, so what a handler reads is live throughout its range. Both slots of a
// long or a double are live together.
#pragma once

#include "base/bit_set.h"
#include "classfile/control_flow.h"

namespace carafe {

class Liveness {
 public:
  Liveness(const ControlFlow& flow, Arena& arena);

  const BitSet& live_in(const BasicBlock& block) const { return live_in_[block.index]; }
  // Sets `live`, which has room for max_locals, to what is live just before the instruction at `bci` in `block`.
  void find_live_before(const BasicBlock& block, uint32_t bci, BitSet& live) const;

 private:
  // What a run of instructions reads before writing it, and what it writes.
  struct Accesses {
    BitSet read;
    BitSet written;
  };

  void scan(uint32_t start, uint32_t end, Accesses& accesses) const;
  void flow_backwards(const BasicBlock& block, const Accesses& accesses, BitSet& live) const;

  Code code_;
  std::span<BitSet> live_in_;
  mutable Accesses scratch_;
};

}  // namespace carafe
