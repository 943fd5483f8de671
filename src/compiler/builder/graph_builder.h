// From bytecode to a graph.
#pragma once

#include "compiler/ir/graph.h"
#include "compiler/limits.h"
#include "compiler/profiles.h"
#include "compiler/task.h"

namespace carafe::compiler {

struct BuiltGraph {
  Graph* graph;              // Null if the method cannot be compiled.
  std::string_view refusal;  // Why not.
  uint32_t parsed_bytes;     // Of bytecode, with all that was inlined.
  bool lacks_profile;        // Some method that runs often has not been profiled in the context in which it is inlined.
};

// The graph lives in the arena. It has `refine` nodes, which Graph::apply_replacements() removes.
BuiltGraph build_graph(Arena& arena, VmQuery& vm, const CompileTask& task, Gates& gates, Limits& limits,
                       Explainer* explainer = nullptr);

}  // namespace carafe::compiler
