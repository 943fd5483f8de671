// A whole method as one function of LLVM's: its frame, its registers, its control flow, and all that lowering.h can
// say. Each other node is a hole, which the back end fills afterwards with the code that tier 4 would have there:
//
//   graph                      LLVM's IR                                 machine code
//   x = add a b                %x = add i32 %a, %b                       lea esi, [rcx + rdx]
//   y = call f x {state}       %y = statepoint 13 bytes (%x) [state]     mov rbx, [f]; call [rbx + entry]
//
// So barriers, allocation, locks, calls and traps are written once. LLVM's stack maps say where the state and the
// references are at each hole, and become sites like any other.
#pragma once

#include <string>

#include "compiler/ir/graph.h"

namespace carafe {
struct CompiledCode;
}

namespace carafe::compiler {

// In place of generate_code(). The graph has no `vector_loop`. Gives what went wrong, if anything did.
std::string compile_method_with_llvm(Graph& graph, CompiledCode& code);

}  // namespace carafe::compiler
