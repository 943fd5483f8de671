#include "runtime/memory_budget.h"

#include <malloc.h>
#include <unistd.h>

#include "base/cgroup.h"
#include "base/flags.h"
#include "runtime/engine.h"
#include "runtime/garbage_collection_heap.h"
#include "runtime/lifetime.h"
#include "runtime/threads.h"
#include "runtime/vm.h"

namespace carafe {
namespace {

// Small requests share one look at the kernel's figures for this much.
constexpr int64_t unchecked_size = 256 * kib;

int64_t limit = 0;
// Any program may start, however full its cgroup is.
std::atomic<int64_t> unchecked_left = 4 * mib;
std::atomic<int64_t> direct_size = 0;

// For what grows without asking: stacks, the compiler's arenas, native libraries, and the code that is being run.
int64_t safety_margin() { return std::min<int64_t>((16 * mib) + (limit / 32), limit / 4); }

int64_t used_by_others() {
  int64_t own_spare = limit - os::anonymous_memory();
  return own_spare - os::Cgroup::own().spare_memory().value_or(own_spare);
}

bool find_room(Thread& thread, size_t size) {
  if (std::cmp_greater(size, limit)) return false;
  auto wanted = static_cast<int64_t>(size);
  auto has_room_once_shrunk = [&] {
    java_heap->shrink();
    trim_native_memory();
    return spare_memory() >= wanted;
  };
  if (spare_memory() >= wanted || has_room_once_shrunk()) return true;
  for (auto cause : {heap::Cause::memory_limit, heap::Cause::last_resort}) {
    java_heap->collect(thread, heap::Scope::full, cause);
    if (has_room_once_shrunk() || wait_for_spare_memory(thread, wanted)) return true;
  }
  return false;
}

// Each of malloc's arenas keeps free memory that no other can use, and by default there are eight for each processor. A
// program that embeds the VM, or a user who tunes malloc, knows better.
void limit_malloc_arenas() {
  const std::string* launcher = vm.property("sun.java.launcher");
  if (!launcher || *launcher != "SUN_STANDARD" || getenv("MALLOC_ARENA_MAX") || getenv("GLIBC_TUNABLES")) return;
  mallopt(M_ARENA_MAX, std::max(available_processors(), 2));
}

}  // namespace

heap::Machine set_up_memory_budget() {
  limit_malloc_arenas();
  uint64_t memory = os::physical_memory();
  if (flags.max_ram != 0) memory = flags.max_ram;
  std::optional<int64_t> cgroup_limit = os::Cgroup::own().memory_limit();
  if (cgroup_limit) memory = std::min<uint64_t>(memory, *cgroup_limit);
  if (cgroup_limit || flags.max_ram != 0) limit = static_cast<int64_t>(std::min<uint64_t>(memory, INT64_MAX));
  return {.memory = memory, .has_memory_limit = limit != 0, .processors = static_cast<size_t>(available_processors())};
}

bool has_memory_limit() { return limit != 0; }

int64_t spare_memory() {
  int64_t own = limit - os::anonymous_memory();
  return std::min(own, os::Cgroup::own().spare_memory().value_or(own)) - safety_margin();
}

Result<void> make_room(Thread& thread, size_t size, std::string_view purpose) {
  if (limit == 0) return {};
  if (size < unchecked_size && (unchecked_left -= static_cast<int64_t>(size)) >= 0) return {};
  if (!find_room(thread, size)) {
    return thread.raise_out_of_memory(format("No room for {} bytes of {}: {}", size, purpose, describe_memory()));
  }
  unchecked_left = unchecked_size;
  return {};
}

// Another VM takes a few seconds to find that it is idle.
bool wait_for_spare_memory(Thread& thread, int64_t size) {
  constexpr int64_t for_cleaners = 100 * nanos_per_milli;
  constexpr int64_t for_other_processes = 4000 * nanos_per_milli;
  constexpr unsigned longest_nap_micros = 50'000;
  // A program that goes on after the error must not wait that long each time.
  static std::atomic<int64_t> patient_from = 0;
  int64_t now = os::monotonic_nanos();
  bool waits_for_others = now >= patient_from && used_by_others() > limit / 8;
  int64_t deadline = now + (waits_for_others ? for_other_processes : direct_size > 0 ? for_cleaners : 0);
  for (unsigned micros = 1000; spare_memory() < size; micros = std::min(2 * micros, longest_nap_micros)) {
    if (os::monotonic_nanos() >= deadline) {
      if (waits_for_others) patient_from = deadline + (4 * for_other_processes);
      return false;
    }
    SafeRegion asleep{thread};
    usleep(micros);
    trim_native_memory();
  }
  return true;
}

std::string describe_memory() {
  auto megabytes = [](auto size) { return (std::max<int64_t>(static_cast<int64_t>(size), 0) + (mib / 2)) / mib; };
  int64_t own = os::anonymous_memory();
  size_t heap = java_heap->resident_size();
  size_t metadata = Lifetimes::metadata_bytes();
  size_t code = engine->statistics().code_bytes;
  return format(
      "of the memory limit of {} MiB, the heap holds {}, direct buffers {}, class metadata {}, compiled code {}, the "
      "stacks of {} threads and other native memory {}, and other processes {}",
      megabytes(limit), megabytes(heap), megabytes(direct_size.load()), megabytes(metadata), megabytes(code),
      ThreadList::counts().live, megabytes(own - direct_size - static_cast<int64_t>(heap + metadata + code)),
      megabytes(used_by_others()));
}

// New pages are touched at once, so that they count.
void* reallocate_direct_memory(Thread& thread, void* address, size_t size) {
  if (limit == 0) return std::realloc(address, size);
  size_t before = malloc_usable_size(address);
  if (size > before) {
    RunningRegion running{thread};
    if (!make_room(thread, size - before, "direct memory").ok()) return nullptr;
  }
  auto* memory = static_cast<char*>(std::realloc(address, size));
  if (!memory) return nullptr;
  for (size_t offset = before; offset < size; offset += os::page_size) memory[offset] = 0;
  direct_size += static_cast<int64_t>(malloc_usable_size(memory) - before);
  return memory;
}

void free_direct_memory(void* address) {
  if (limit != 0) direct_size -= static_cast<int64_t>(malloc_usable_size(address));
  std::free(address);
}

void trim_native_memory() { malloc_trim(0); }

}  // namespace carafe
