// The VM's side of carafe-llvm: starting it when it is needed, and outliving whatever happens to it.
#pragma once

#include "compiler/llvm/messages.h"

namespace carafe::compiler {

// Has the module's one function compiled. Gives what went wrong, if anything did. Threads take turns.
std::string ask_llvm(const std::string& module, ObjectCode& code);

// True once the program has turned out to be missing, or has ended or hung too often.
bool is_llvm_given_up();

}  // namespace carafe::compiler
