// When a method goes to tier 5. Tier 4's code counts nothing, so a thread takes samples: it asks the running threads to
// poll, and looks where the last poll of a loop was. The same thread then waits for LLVM, so the queue does not.
#pragma once

#include "execution/jit/records.h"

namespace carafe::jit {

// For when there is code of tier 4. It does nothing after the first time, and may reach a safepoint.
void start_sampling(Thread& thread);

}  // namespace carafe::jit
