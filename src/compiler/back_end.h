// What the front half of the compiler needs of a CPU's back end.
#pragma once

#include <string>

#include "compiler/ir/graph.h"

namespace carafe {
struct CompiledCode;
}

namespace carafe::compiler {

// Whether this processor can do the operation. Only asked of the bit counts, `multiply_add`, the roundings
// and `copy_few`.
bool can_generate(Op op);
bool can_generate(const VectorStep& step, int lanes);
// In bytes; zero if there are no vectors.
int widest_vector();
// The same for the Vector API, whose vectors are values. There is code for every `lanewise` node that ir/lanes.h makes.
int widest_vector_value();

// LLVM's attributes for a function that is to run on this processor, and its name for the function's convention and
// parameters: %values, %heap_base, %thread, and %origin, which is address zero.
struct LlvmTarget {
  std::string attributes;
  std::string_view signature;
};
LlvmTarget llvm_target();

// Fills `code`, whose links name classes, methods and objects by the graph's ids. May change the graph.
void generate_code(Graph& graph, CompiledCode& code);

// One line for each instruction, with the links and sites that it has.
std::string disassemble(const VmQuery& vm, const CompiledCode& code);

}  // namespace carafe::compiler
