// The two ways to run bytecode. A VM makes exactly one.
#pragma once

#include "runtime/engine.h"

namespace carafe {

// The template interpreter, and the compilers above it.
Engine& create_template_engine();

// The interpreter in C++, alone.
Engine& create_portable_engine();

}  // namespace carafe
