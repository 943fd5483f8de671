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

// `installed` is a copy of the old code, which need no longer exist. Gives nothing for profiling code, or if the
// compiler now refuses the method. The thread has reached no safepoint since it knew the entry's class to be loaded.
std::optional<LateExplanation> explain_again(Thread& thread, Entry& entry, compiler::Tier tier, Bytes installed);

}  // namespace carafe::jit
