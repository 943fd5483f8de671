// The time that threads have used or waited, and the bytes that they have allocated.
#include <pthread.h>

#include <ctime>

#include "runtime/garbage_collection.h"
#include "runtime/safepoint.h"
#include "runtime/threads.h"
#include "tooling/lock_graph.h"
#include "tooling/management.h"

namespace carafe::management {
namespace {

bool has_id(const Thread& thread, int64_t id) { return is_alive(thread) && thread.object()->id() == id; }

}  // namespace

int64_t read_cpu_clock(const Thread& thread, bool with_system_time) {
  // In Linux, the low bits of a CPU clock's id say what it counts.
  constexpr clockid_t kind_bits = 3;
  constexpr clockid_t user_time = 1;
  clockid_t clock = 0;
  if (pthread_getcpuclockid(thread.posix_thread, &clock) != 0) return -1;
  auto read = [](clockid_t which) -> int64_t {
    timespec time{};
    return clock_gettime(which, &time) == 0 ? (time.tv_sec * nanos_per_second) + time.tv_nsec : -1;
  };
  // User time grows by whole ticks, and so may run ahead of the total.
  return with_system_time ? read(clock) : std::min(read((clock & ~kind_bits) | user_time), read(clock));
}

Thread* find_thread(std::span<Thread* const> threads, int64_t id) {
  auto found = std::find_if(threads.begin(), threads.end(), [&](const Thread* thread) { return has_id(*thread, id); });
  return found != threads.end() ? *found : nullptr;
}

int64_t cpu_nanos(Thread& thread, int64_t id, bool with_system_time) {
  if (id == 0) return read_cpu_clock(thread, with_system_time);
  int64_t nanos = -1;
  ThreadList::for_each([&](const Thread& other) {
    if (has_id(other, id)) nanos = read_cpu_clock(other, with_system_time);
  });
  return nanos;
}

void cpu_nanos_of_each(Thread& thread, Handle<LongArray> ids, Handle<LongArray> times, bool with_system_time) {
  for (int32_t i = 0; i < ids->length(); i++) {
    times->elements()[i] = cpu_nanos(thread, ids->elements()[i], with_system_time);
  }
}

void reset_contention(Thread& thread, int64_t id, bool of_times) {
  StoppedWorld world{thread};
  for (Thread* other : world.threads()) {
    if (id != 0 && !has_id(*other, id)) continue;
    if (of_times) {
      other->contention = {.measured_until = os::monotonic_nanos()};
    } else {
      other->blocked_count = other->waited_count = 0;
    }
  }
}

int64_t allocated_bytes(Thread& thread, int64_t id) {
  if (id == 0 || has_id(thread, id)) return static_cast<int64_t>(bytes_allocated_by(thread));
  StoppedWorld world{thread};
  const Thread* other = find_thread(world.threads(), id);
  return other ? static_cast<int64_t>(bytes_allocated_by(*other)) : -1;
}

void allocated_bytes_of_each(Thread& thread, Handle<LongArray> ids, Handle<LongArray> sizes) {
  StoppedWorld world{thread};
  for (int32_t i = 0; i < ids->length(); i++) sizes->elements()[i] = allocated_bytes(thread, ids->elements()[i]);
}

int64_t total_allocated_bytes(Thread& thread) {
  StoppedWorld world{thread};
  uint64_t total = bytes_allocated_by_ended_threads();
  for (const Thread* other : world.threads()) total += bytes_allocated_by(*other);
  return static_cast<int64_t>(total);
}

}  // namespace carafe::management
