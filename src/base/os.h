// What the VM needs of Linux.
#pragma once

#include <pthread.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "base/durations.h"

namespace carafe::os {

inline constexpr size_t page_size = 4096;

enum class Access : uint8_t { none, read_write, read_write_execute };

// Maps zeroed address space that costs memory only once it is touched. Returns null if there is none left.
char* reserve(size_t size, Access access, size_t alignment = page_size);
void release(void* start, size_t size);
[[nodiscard]] bool protect(void* start, size_t size, Access access);
// Gives the pages back to the kernel. They read as zero afterwards.
void discard(void* start, size_t size);
void prefer_huge_pages(void* start, size_t size);

// Obeys the process's cgroup and its CPU affinity.
int processor_count();
// Of the machine.
uint64_t physical_memory();

int64_t monotonic_nanos();
int64_t epoch_nanos();
inline int64_t epoch_millis() { return epoch_nanos() / nanos_per_milli; }
int64_t thread_cpu_nanos();
int64_t process_cpu_nanos();

inline constexpr int64_t forever = INT64_MAX;

// Sleeps while `word` is `expected`, at most until monotonic_nanos() reaches `deadline`. May return early.
void futex_wait(std::atomic<uint32_t>& word, uint32_t expected, int64_t deadline = forever);
void futex_wake_all(std::atomic<uint32_t>& word);

// Starts a thread that the VM does not know of. Returns nothing if the system refuses.
std::optional<pthread_t> start_thread(const char* name, void* (*body)(void*), void* argument);

struct StackBounds {
  uintptr_t low;
  uintptr_t high;
};
StackBounds current_stack();

}  // namespace carafe::os
