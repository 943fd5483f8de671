// Explaining code after the fact, by compiling its method once more from the same profiles. Nothing is installed or
// stored, so code costs nothing for being explainable.
#pragma once

#include "compiler/explanation.h"
#include "execution/jit/records.h"

namespace carafe::jit {

struct LateExplanation {
  compiler::Explanation explanation;
  bool is_exact;  // The new code has the same bytes as the old.
};

// Nothing for profiling code, or if the compiler now refuses the method. The thread is running, and has reached no
// safepoint since it knew that the code exists. This reaches some.
std::optional<LateExplanation> explain_again(Thread& thread, const InstalledCode& code, compiler::Tier tier);

}  // namespace carafe::jit
