// Puts a `call_llvm` in the place of a region. Each exit goes on in the loop's own blocks, which stay as far as they
// can still be reached, and the next round of the outermost loop makes the call again.
#pragma once

#include "compiler/llvm/region.h"

namespace carafe::compiler {

// The header has only phis and a jump. Gives for each exit the values of the region that it must leave behind, in their
// order. The call is to the next of Graph::llvm_loops. The blocks must be ordered afterwards.
ArenaVector<ArenaVector<Node*>> outline(Graph& graph, const Region& region, std::span<Node* const> inputs,
                                        std::span<const Exit> exits);

}  // namespace carafe::compiler
