// When stored code is tried. A method is first interpreted for a few calls: most are never called more often, and those
// calls load and initialise what the code needs. Whenever the code meets a closed gate, the interpreter takes the
// method past it, and the next call gets a copy with more gates open.
#pragma once

#include "execution/jit/records.h"

namespace carafe::jit {

// Shortens the counters of a method that is about to be interpreted, unless it has been looked for.
void prepare_recall(MethodState& state);

// For a counter that has run out. Each says whether it has dealt with that, and may reach a safepoint.
bool recall_at_call(Thread& thread, Method& method);
bool recall_at_loop(Thread& thread, Method& method, uint32_t bci, uint32_t lock_count);
// Stored code that had to wait may be ready by the time that a compilation is due.
bool recall_instead_of_compiling(Thread& thread, Entry& entry);

// Needs records_mutex().
void on_closed_gate(Entry& entry, const TakenTrap& trap);

}  // namespace carafe::jit
