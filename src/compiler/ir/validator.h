// Checks a graph against the rules of the IR.
#pragma once

#include <string>

#include "compiler/ir/graph.h"

namespace carafe::compiler {

// The first rule that the graph breaks, or nothing. Its blocks have been ordered.
std::string find_fault(const Graph& graph);

}  // namespace carafe::compiler
