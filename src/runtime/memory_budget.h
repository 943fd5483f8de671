// One budget for the whole process, under a cgroup's limit or -XX:MaxRAM.
//
// Nothing is set aside for any part. Whoever is about to grow asks the kernel what is in use now, by this process and
// by the others in its cgroup. Without a limit, none of this costs anything.
#pragma once

#include <string>

#include "heap/settings.h"
#include "runtime/thread.h"

namespace carafe {

// Finds the limit, if there is one.
heap::Machine set_up_memory_budget();

bool has_memory_limit();
// How much more the process may use. Negative if it is closer to its limit than is safe.
int64_t spare_memory();

// Before `size` more bytes are used outside the heap. Near the limit it shrinks the heap and collects, and if that does
// not help, throws an OutOfMemoryError that says what `purpose` needed and what holds the memory.
Result<void> make_room(Thread& thread, size_t size, std::string_view purpose);
// After a collection: gives the cleaners of dead direct buffers a moment, and other processes some seconds, until that
// much is spare.
bool wait_for_spare_memory(Thread& thread, int64_t size);
// Says what the limit is and what holds the memory.
std::string describe_memory();

// Unsafe's memory, which direct buffers use. The first is for a thread in the native state, and returns null if there
// is no room; under a limit, an exception is then pending.
void* reallocate_direct_memory(Thread& thread, void* address, size_t size);
void free_direct_memory(void* address);

// Gives what malloc keeps in reserve back to the kernel.
void trim_native_memory();

}  // namespace carafe
