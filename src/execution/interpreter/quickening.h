// Resolving an instruction when it first runs, and rewriting it so that it need not ask again.
#pragma once

#include "execution/interpreter/quick_code.h"
#include "runtime/thread.h"

namespace carafe {

// For the instruction at which the calling frame stands, which is then run again.
Result<void> quicken(Thread& thread);

// Rewrites those of the method's instructions whose constants are resolved and that need no class loaded or
// initialised. Nobody could tell, but for the time that their first run saves.
void quicken_ahead(Thread& thread, MethodState& state);

// Whether a thread is linking a call site, a method handle or the like of the class, which must not be redefined then.
bool is_linking_dynamic_constant(const Class& type);

// Lets a call return to the invoke instruction at `bci`, which may never have been interpreted.
void expect_result(MethodState& state, uint32_t bci);

}  // namespace carafe
