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

 private:
  // What a block reads before writing it, and what it writes.
  struct Accesses {
    BitSet read;
    BitSet written;
  };

  void scan(const BasicBlock& block, Accesses& accesses) const;
  void flow_backwards(const BasicBlock& block, const Accesses& accesses, BitSet& live) const;

  Code code_;
  std::span<BitSet> live_in_;
};

}  // namespace carafe
