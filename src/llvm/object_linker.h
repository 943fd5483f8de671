// Makes one piece of code, which may lie at any multiple of LlvmLoop::alignment, of an ELF object with one function.
#pragma once

#include "compiler/llvm/messages.h"

namespace carafe {

// The function comes first, and its constants follow. It fails if the function needs anything else.
compiler::Message link_object(std::string_view object);

}  // namespace carafe
