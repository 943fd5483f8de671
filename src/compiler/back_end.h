// What the front half of the compiler needs of a CPU's back end.
#pragma once

#include <string>

#include "compiler/ir/graph.h"
#include "compiler/vector_widths.h"

namespace carafe {
struct CompiledCode;
}

namespace carafe::compiler {

// Whether this processor can do the operation. Only asked of the bit counts, `multiply_add`, the roundings
// and `copy_few`.
bool can_generate(Op op);
bool can_generate(const VectorStep& step, int lanes);

// In LLVM's words, how a function is called and what it may assume of this processor.
struct LlvmTarget {
  std::string_view convention;
  std::string parameters;
  std::string attributes;
  std::string_view heap_base_register;  // These two are for a method.
  std::string_view thread_register;
};
// The parameters are %values, %heap_base, %thread, and %origin, which is address zero.
LlvmTarget llvm_target_for_loop();
// They are %argument0 and so on, each a float, a double or an i64. Code for a loop's entry has just one: the address of
// the interpreter's first local.
LlvmTarget llvm_target_for_method(const Graph& graph);

// Fills `code`, whose links name classes, methods and objects by the graph's ids. May change the graph.
void generate_code(Graph& graph, CompiledCode& code);

// One line for each instruction, with the links and sites that it has.
std::string disassemble(const VmQuery& vm, const CompiledCode& code);

}  // namespace carafe::compiler
