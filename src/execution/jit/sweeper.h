// Freeing compiled code. Code is dead once nothing enters it and no frame runs it, which a short pause finds out.
//
// Cold code is found without counters: a sweep unlinks the entries of every compiled method, and the next call, which
// links them again, notes the use. What is still unused at a later sweep is retired, and its profile is forgotten. The
// fuller the cache, the sooner that is. Code that is quick to make again, such as that of start-up, has only a short
// trial.
#pragma once

#include "execution/jit/records.h"

namespace carafe::jit {

// These two may reach a safepoint.
// Sweeps if the cache has grown enough since the last time.
void sweep_if_due(Thread& thread);
// Code did not fit.
void sweep_for_room(Thread& thread);

// Code did not fit even then. Compilation rests for a while, in which more code can prove to be cold.
void rest_compilers();
bool are_compilers_resting();

// In the pause that unloads classes: frees all code that names one.
void sweep_code_of_unloaded_classes();

}  // namespace carafe::jit
