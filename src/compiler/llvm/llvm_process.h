// The VM's side of carafe-llvm: starting it when it is needed, and outliving whatever happens to it.
#pragma once

#include "compiler/llvm/messages.h"

namespace carafe::compiler {

// Gives the machine code of the module's one function, or a failure. Threads take turns.
Message ask_llvm(const std::string& module);

// True once the program has turned out to be missing, or has ended or hung too often.
bool is_llvm_given_up();

}  // namespace carafe::compiler
