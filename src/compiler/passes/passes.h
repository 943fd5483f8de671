// The passes over a graph. Each lives in the file of its name, which says what it does.
//
// A pass takes and leaves a valid graph whose blocks are ordered, and in which a block with several successors is the
// only predecessor of each.
#pragma once

#include "compiler/ir/graph.h"

namespace carafe::compiler {

#define CARAFE_PASSES(X)  \
  X(order_blocks)         \
  X(box_vectors)          \
  X(merge_gates)          \
  X(simplify_phis)        \
  X(thread_jumps)         \
  X(expand_divisions)     \
  X(number_values)        \
  X(eliminate_checks)     \
  X(move_arrays_to_stack) \
  X(replace_scalars)      \
  X(separate_loops)       \
  X(remove_empty_loops)   \
  X(hoist_invariants)     \
  X(unswitch_loops)       \
  X(count_long_loops)     \
  X(predicate_loops)      \
  X(drop_checkpoints)     \
  X(convert_diamonds)     \
  X(remove_dead_code)     \
  X(merge_blocks)         \
  X(vectorize_loops)      \
  X(unroll_loops)         \
  X(coarsen_locks)        \
  X(eliminate_stores)     \
  X(elide_barriers)

// Each tells whether it has left work for other passes, as by changing the control flow or making new phis.
#define X(name) bool name(Graph& graph);
CARAFE_PASSES(X)
#undef X

}  // namespace carafe::compiler
