// The lines of -Xlog:gc*. Analysers know each of HotSpot's collectors by its own words, so each of ours speaks like the
// one that it resembles; the default collector speaks like G1.
#pragma once

#include <string_view>

#include "heap/evacuator.h"
#include "heap/settings.h"

namespace carafe::heap::gc_log {

void heap_created(const Settings& settings);

// These three are called in a pause, in this order. `name` is what follows "Pause ".
void pause_begins(size_t metadata_size);
void note_survivors(const Evacuation& evacuation);
void pause_ended(std::string_view name, const CollectionHistory& history, const Tenuring& next, size_t metadata_size);
// The heap's own thread has ended the marking or the sweep, between pauses.
void concurrent_phase_ended();

void vm_ends(const PoolUsages& usage);

}  // namespace carafe::heap::gc_log
