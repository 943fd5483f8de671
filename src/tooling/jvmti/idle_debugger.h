// The JDK's debugger agent asks for every capability at launch, and may then wait for days. It is *idle* until it first
// suspends a thread, sets a stopping point or asks for the events of frames; that of JDK 17 does so as a
// debugger connects. Until then, code is compiled as it is
// without a debugger, and the code that is stored for such runs is used.
//
// The hard case is a call that began in such code and is still going on: it has dropped the locals that it will not
// read again. Deoptimisation fills those with marks, so that the debugger gets an error for them and no wrong value.
#pragma once

#include "execution/activation.h"
#include "execution/deoptimization.h"
#include "runtime/thread.h"

namespace carafe::jvmti {

// Before each agent's Agent_OnLoad.
void note_loading_of_jdwp(bool is_loading);
// An agent that is being loaded needs compiled frames to have all their locals, or all their locks.
void require_locals();
void require_locks();
// The VM is about to enter the live phase.
void prepare_idle_debugger(Thread& thread);

// Discards the code that falls short of what is required, if that is new. The world is not stopped.
void wake_debugger(Thread& thread);

void mark_dropped_locals(DeoptimizedFrame& frame, const std::vector<bool>& is_kept);
// If so, a warning says how to avoid that. The slot is the one that has the value.
bool is_dropped(const Activation& frame, uint16_t slot, BasicType type);

}  // namespace carafe::jvmti
