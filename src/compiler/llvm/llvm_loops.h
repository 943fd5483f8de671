// Tier 5. LLVM compiles a graph's loops, each as a function that reaches no safepoint and calls nothing. Whatever else
// a loop may come to do, such as to trap, to poll or to allocate on a rare path, is an exit from that function:
//
//   header:                               header:
//     i = phi(0, next)                      i = phi(0, next')
//     guard i < length         -->          switch call_llvm(i, length, n)
//     next = i + 1                            0: deoptimize with llvm_result i
//     poll                                    1: next' = llvm_result next; poll; goto header
//     if next < n goto header                 2: go on after the loop
//
// So the collector and the deoptimiser never meet the frame of a loop. The rest of the graph is compiled as any other.
#pragma once

#include <string>

#include "compiler/ir/graph.h"

namespace carafe::compiler {

// Takes the loops that repay it, or with -XX:+ForceLLVM all that it can, and adds them to Graph::llvm_loops. Gives what
// went wrong with carafe-llvm, if anything did; the graph is then of no use.
std::string compile_loops_with_llvm(Graph& graph);

}  // namespace carafe::compiler
