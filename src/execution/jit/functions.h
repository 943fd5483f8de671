// The C++ functions that compiler/ir/functions.h names.
#pragma once

#include "compiler/ir/functions.h"

namespace carafe::jit {

const void* address_of(compiler::Function function);

// For the functions that are natives of the JDK.
void bind_function(compiler::Function function, const void* address);

}  // namespace carafe::jit
