// From bytecode to a graph.
#pragma once

#include "compiler/ir/graph.h"

namespace carafe::compiler {

enum class Tier : uint8_t {
  plain = 1,  // C1.
  counting,   // C1, and it counts its calls and loops.
  profiling,  // It counts branches and the classes of receivers too, and inlines as the next tier will.
  optimizing,
};

struct CompileTask {
  MethodId method;
  int32_t osr_bci = Graph::no_osr;
  uint32_t osr_lock_count = 0;  // The monitors that the interpreted frame holds.
  Tier tier = Tier::plain;
};

struct BuiltGraph {
  Graph* graph;              // Null if the method cannot be compiled.
  std::string_view refusal;  // Why not.
  uint32_t parsed_bytes;     // Of bytecode, with all that was inlined.
};

// The graph lives in the arena. It has `refine` nodes, which Graph::apply_replacements() removes.
BuiltGraph build_graph(Arena& arena, VmQuery& vm, const CompileTask& task);

}  // namespace carafe::compiler
