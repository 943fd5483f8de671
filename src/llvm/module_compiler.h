// From the text of a module to machine code. Only this uses LLVM, and only through its C interface.
#pragma once

#include "compiler/llvm/messages.h"

namespace carafe {

void start_llvm();

// The module opens with its one function, which is named `loop` or `method`. Gives its code as link_object() does, or
// why there is none.
compiler::Message compile_module(const std::string& text);

}  // namespace carafe
