// Keeping the compilers out while a debugger or a redefinition changes what they read.
#pragma once

#include "runtime/thread.h"

namespace carafe::jit {

// While this lives, no code is being made or installed. Its constructor and the next one wait in the safe state.
class CompilerPause {
 public:
  explicit CompilerPause(Thread& thread);
  CompilerPause(const CompilerPause&) = delete;
  ~CompilerPause();
};

// Whoever makes or installs code has one of these.
class CompilerAtWork {
 public:
  explicit CompilerAtWork(Thread& thread);
  CompilerAtWork(const CompilerAtWork&) = delete;
  ~CompilerAtWork();
};

}  // namespace carafe::jit
