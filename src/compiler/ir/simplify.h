// Constant folding and algebra on one node at a time.
#pragma once

#include "compiler/ir/graph.h"

namespace carafe::compiler {

// Gives a constant or an older node with the same value; or else `node` itself, perhaps in a simpler form and with a
// narrower type. It adds nothing to any block.
Node* simplify(Graph& graph, Node* node);

// The result of an arithmetic operation whose inputs are all numbers, unless it is better left to run time.
std::optional<int64_t> evaluate(const Node& node);

// What holds of a value that is one of these.
Type common_type(VmQuery& vm, std::span<Node* const> values);

}  // namespace carafe::compiler
