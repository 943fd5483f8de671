// The VM's one heap: its creation, collections on demand, pinning, and the references that the collector has cleared.
#pragma once

#include <optional>

#include "base/function_ref.h"
#include "heap/usage.h"
#include "runtime/thread.h"

namespace carafe {

// Reserves the address space and makes the heap, before any class is registered. The heap's size flags then hold the
// sizes in use. On failure, returns a message that names the flags at fault.
[[nodiscard]] std::optional<std::string> create_heap();
// Before any allocation: the first `size` bytes of the heap hold the JDK image's objects. False if it is too small.
[[nodiscard]] bool adopt_heap_image(size_t size);

// System.gc(): collects everything, unless -XX:+DisableExplicitGC is set.
void collect_garbage(Thread& thread);
// Collects everything in one pause, whatever the flags say.
void collect_fully(Thread& thread, heap::Cause cause);
// Unloads dead classes, or in a large heap starts a concurrent marking that will. The last resort is always a full
// collection, and clears soft references.
void collect_for_metadata(Thread& thread, bool is_last_resort);

// Gives back what is left of the thread's allocation buffer. The thread is running, and allocates no more.
void retire_allocation_buffer(Thread& thread);

// What the thread has allocated; it is the current one, or the world is stopped. And the same for all that have ended.
uint64_t bytes_allocated_by(const Thread& thread);
uint64_t bytes_allocated_by_ended_threads();

// Stops the world, and shows every reachable object, or `with_dead` every one that has not been collected. Nothing
// moves, and `visit` must not allocate.
void for_each_object(Thread& thread, FunctionRef<void(Ref<Object>)> visit, bool with_dead = false);

// A pinned object does not move, while collections go on. Pins nest; the caller keeps the object reachable meanwhile.
// Neither function reaches a safepoint.
void pin_object(Ref<Object> object);
void unpin_object(Ref<Object> object);

// These reach no safepoint, and a thread in any state may call them.
heap::CollectorKind collector_kind();
heap::PoolUsages heap_usage();
heap::PoolUsages peak_heap_usage();
heap::CollectionHistory collection_history(heap::Scope scope);
void reset_peak_heap_usage(heap::Pool pool);
void set_heap_listener(heap::Listener* listener);
void log_final_heap_usage();

// The references that wait for the class library's reference handler, linked through `discovered`.
bool has_pending_references();
Ref<ReferenceObject> take_pending_references();
void wait_for_pending_references(Thread& thread);

}  // namespace carafe
