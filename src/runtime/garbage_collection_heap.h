// The heap itself, for the few files of the runtime that allocate or hold weak tables. Others use garbage_collection.h.
#pragma once

#include "heap/heap.h"

namespace carafe {

// Set by create_heap().
[[gnu::visibility("hidden")]] extern heap::Heap* java_heap;

// Shows the interned strings to a collector, which updates or clears each.
void visit_interned_strings(RootVisitor& visitor, heap::Scope scope);

}  // namespace carafe
