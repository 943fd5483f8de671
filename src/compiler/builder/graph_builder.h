// From bytecode to a graph.
#pragma once

#include "compiler/ir/graph.h"
#include "compiler/limits.h"
#include "compiler/profiles.h"

namespace carafe::compiler {

struct Explanation;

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
  Profiles* profiles = nullptr;
  // Unless it is zero, the offset of a counter that each block counts down, and traps on when it is negative.
  int32_t stress_counter = 0;
  // Whether an optimising compilation should rather give no code than do without a profile that it could have.
  bool may_ask_for_profile = false;
  bool uses_llvm = false;  // With Tier::optimizing, this is tier 5.
  // Whether that should rather give no code than code without a loop from LLVM.
  bool needs_llvm = false;
  // As -XX:+PrintIR and -XX:+PrintAssembly, for this method alone.
  bool prints_ir = false;
  bool prints_assembly = false;
  Explanation* explanation = nullptr;  // Filled in, if it is set.
};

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
