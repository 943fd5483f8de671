// What the compiler is asked to do.
#pragma once

#include "compiler/ids.h"

namespace carafe::compiler {

class Profiles;
struct Explanation;

// In place of a loop's bci: the code is entered at the method's start.
inline constexpr int32_t no_osr = -1;

enum class Tier : uint8_t {
  plain = 1,  // C1.
  counting,   // C1, and it counts its calls and loops.
  profiling,  // It counts branches and the classes of receivers too, and inlines as the next tier will.
  optimizing,
};

struct CompileTask {
  MethodId method;
  int32_t osr_bci = no_osr;
  uint32_t osr_lock_count = 0;  // The monitors that the interpreted frame holds.
  Tier tier = Tier::plain;
  Profiles* profiles = nullptr;
  // Unless it is zero, the offset of a counter that each block counts down, and traps on when it is negative.
  int32_t stress_counter = 0;
  // Whether an optimising compilation should rather give no code than do without a profile that it could have.
  bool may_ask_for_profile = false;
  bool uses_llvm = false;  // With Tier::optimizing, this is tier 5.
  // Whether that should rather give no code than code without a loop from LLVM.
  bool needs_llvm = false;
  // As -XX:+PrintIR and -XX:+PrintAssembly, for this method alone.
  bool prints_ir = false;
  bool prints_assembly = false;
  Explanation* explanation = nullptr;  // Filled in, if it is set.
};

}  // namespace carafe::compiler
