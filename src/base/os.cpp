#include "base/os.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <ctime>

#include "base/bits.h"
#include "base/cgroup.h"
#include "base/check.h"

namespace carafe::os {
namespace {

int protection_of(Access access) {
  switch (access) {
    case Access::none: return PROT_NONE;
    case Access::read_write: return PROT_READ | PROT_WRITE;
    case Access::read_write_execute: return PROT_READ | PROT_WRITE | PROT_EXEC;
  }
  UNREACHABLE();
}

int64_t read_clock(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return (now.tv_sec * nanos_per_second) + now.tv_nsec;
}

}  // namespace

char* reserve(size_t size, Access access, size_t alignment) {
  size = align_up(size, page_size);
  size_t padded = size + alignment - page_size;
  void* mapped = mmap(nullptr, padded, protection_of(access), MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  char* start = static_cast<char*>(mapped);
  size_t lead = -reinterpret_cast<uintptr_t>(start) & (alignment - 1);
  if (lead > 0) release(start, lead);
  if (padded > lead + size) release(start + lead + size, padded - lead - size);
  return start + lead;
}

void release(void* start, size_t size) { munmap(start, size); }

bool protect(void* start, size_t size, Access access) { return mprotect(start, size, protection_of(access)) == 0; }

// The program may have called mlockall(). Only Linux 5.18 and later can take such pages back.
void discard(void* start, size_t size) {
  if (madvise(start, size, MADV_DONTNEED) != 0 && madvise(start, size, MADV_DONTNEED_LOCKED) != 0)
    std::memset(start, 0, size);
}

void prefer_huge_pages(void* start, size_t size) { madvise(start, size, MADV_HUGEPAGE); }

int processor_count() {
  cpu_set_t allowed;
  int64_t count =
      sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
  return static_cast<int>(std::min(count, Cgroup::own().processors().value_or(count)));
}

uint64_t physical_memory() {
  static const uint64_t memory = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return memory;
}

int64_t monotonic_nanos() { return read_clock(CLOCK_MONOTONIC); }

int64_t epoch_nanos() { return read_clock(CLOCK_REALTIME); }

int64_t thread_cpu_nanos() { return read_clock(CLOCK_THREAD_CPUTIME_ID); }

int64_t process_cpu_nanos() { return read_clock(CLOCK_PROCESS_CPUTIME_ID); }

void futex_wait(std::atomic<uint32_t>& word, uint32_t expected, int64_t deadline) {
  timespec until{.tv_sec = deadline / nanos_per_second, .tv_nsec = deadline % nanos_per_second};
  syscall(SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE, expected, deadline == forever ? nullptr : &until, nullptr,
          FUTEX_BITSET_MATCH_ANY);
}

void futex_wake_all(std::atomic<uint32_t>& word) { syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT32_MAX); }

std::optional<pthread_t> start_thread(const char* name, void* (*body)(void*), void* argument) {
  constexpr size_t stack_size = 512 * kib;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_size);
  pthread_t thread{};
  int error = pthread_create(&thread, &attributes, body, argument);
  pthread_attr_destroy(&attributes);
  if (error != 0) return std::nullopt;
  pthread_setname_np(thread, name);
  return thread;
}

StackBounds current_stack() {
  pthread_attr_t attributes;
  CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
  void* low = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &low, &size);
  pthread_attr_destroy(&attributes);
  return {.low = reinterpret_cast<uintptr_t>(low), .high = reinterpret_cast<uintptr_t>(low) + size};
}

}  // namespace carafe::os
