// What the memory beans tell their listeners: that a collection has ended, or that a pool has crossed a threshold.
//
// The event is noted where it happens, under any lock, and a thread of its own then calls the listeners. That thread
// starts when it is first needed.
#pragma once

#include "heap/usage.h"
#include "runtime/thread.h"

namespace carafe::management {

// A pool has two thresholds: one for its usage at any time, and one for that after a collection.
void set_sensor(size_t pool, bool is_after_collection, Ref<Object> sensor);
// Zero turns it off. Returns the one before.
Result<int64_t> set_threshold(Thread& thread, size_t pool, bool is_after_collection, int64_t bytes);

// Null stops it.
Result<void> notify_of_collections(Thread& thread, heap::Scope scope, Handle<Object> collector);

void check_heap_thresholds(const heap::PoolUsages& usage);
void check_other_thresholds();
void note_collection(heap::Scope scope, const heap::CollectionHistory& history);

}  // namespace carafe::management
