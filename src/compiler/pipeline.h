// One compilation, from bytecode to machine code.
#pragma once

#include "compiler/task.h"
#include "compiler/vm_query.h"
#include "machine/compiled_code.h"

namespace carafe::compiler {

struct Compilation {
  std::string_view refusal;    // Why there is no code, if there is none.
  bool wants_profile = false;  // There is no code, as another round of profiling would be worth it.
  bool has_llvm_code = false;
  std::string llvm_failure;  // Why LLVM gave no code. There is a refusal too.
  CompiledCode code;
  Gates gates;  // If the query wants them.
};

// Any number of threads may compile at once.
Compilation compile(VmQuery& vm, const CompileTask& task);

// What all compilations so far have taken, by tier and by phase, under -XX:+CITime.
void print_phase_times();

}  // namespace carafe::compiler
