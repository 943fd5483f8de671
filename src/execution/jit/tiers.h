// The ladder that hot code climbs. Everything here needs records_mutex(), but for highest_tier().
//
//   interpreter --> 2 counting --> 3 profiling --> 4 optimizing
//                                     ^-------------/
//
// Only what stays hot in tier 2 is profiled, so a short program runs on plain C1 code. Tier 4 sends a method back when
// its speculation fails, or when it would inline code that has not been profiled in that context: each round of
// profiling sees one dispatched call deeper.
#pragma once

#include "execution/jit/records.h"

namespace carafe::jit {

using compiler::Tier;

Tier highest_tier();

// All of the task but its method and profiles.
compiler::CompileTask plan_compilation(Entry& entry);

// The present code has spent its budget. Gives whether there is a higher tier to compile it at.
bool promote(Entry& entry);
void refill_budget(Entry& entry);
// The present code has met what its profile did not show.
void profile_again(Entry& entry);
// The method has no code and no profile, and climbs from the bottom.
void start_afresh(MethodRecord& record);

void restart_stress_counter(MethodRecord& record);

}  // namespace carafe::jit
