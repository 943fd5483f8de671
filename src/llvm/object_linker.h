// Makes one piece of code, which may lie at any multiple of ObjectCode::alignment, of an ELF object with one function.
#pragma once

#include "compiler/llvm/messages.h"

namespace carafe {

// Gives a packed ObjectCode. It fails if the function needs anything but its constants and the words of the VM's.
compiler::Message link_object(std::string_view object);

}  // namespace carafe
