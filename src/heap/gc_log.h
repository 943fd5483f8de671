// The lines of -Xlog:gc*. Analysers know each of HotSpot's collectors by its own words, so each of ours speaks like the
// one that it resembles; the default collector speaks like G1.
#pragma once

#include <string_view>

#include "heap/evacuator.h"
#include "heap/settings.h"

namespace carafe::heap::gc_log {

// The bytes that classes take outside the heap, if the VM tells.
inline size_t (*metadata_size)() = nullptr;

void heap_created(const Settings& settings);

// These three are called in a pause, in this order. `name` is what follows "Pause ".
void pause_begins();
void note_survivors(const Evacuation& evacuation);
void pause_ended(std::string_view name, const CollectionHistory& history, const Tenuring& next);
// The heap's own thread has ended the marking or the sweep, between pauses.
void concurrent_phase_ended();

void vm_ends(const PoolUsages& usage);

}  // namespace carafe::heap::gc_log
