#include "tooling/memory_pools.h"

#include "base/flags.h"
#include "runtime/allocation.h"
#include "runtime/garbage_collection.h"
#include "runtime/lifetime.h"

namespace carafe::management {
namespace {

struct Names {
  std::string_view young_collector;
  std::string_view old_collector;
  std::string_view young_pool_prefix;
  std::string_view old_pool;
};

Names names() {
  using enum heap::CollectorKind;
  switch (collector_kind()) {
    case adaptive: return {"Copy", "MarkSweepCompact", "", "Old Gen"};
    case serial: return {"Copy", "MarkSweepCompact", "", "Tenured Gen"};
    case parallel_young: return {"ParNew", "MarkSweepCompact", "Par ", "Tenured Gen"};
    case parallel: return {"PS Scavenge", "PS MarkSweep", "PS ", "PS Old Gen"};
    case mark_sweep:
      if (!flags.use_par_new_gc) return {"Copy", "ConcurrentMarkSweep", "", "CMS Old Gen"};
      return {"ParNew", "ConcurrentMarkSweep", "Par ", "CMS Old Gen"};
    case garbage_first: return {"G1 Young Generation", "G1 Old Generation", "G1 ", "G1 Old Gen"};
  }
  UNREACHABLE();
}

// The pools outside the heap are measured only when they are asked about, and these are the most that was seen.
std::atomic<size_t>& peak_outside_heap(size_t pool) {
  static std::atomic<size_t> peaks[2];
  return peaks[pool == code ? 1 : 0];
}

heap::Usage usage_outside_heap(size_t pool, size_t used) {
  const size_t committed = align_up(used, os::page_size);
  const size_t bound = pool == code ? flags.reserved_code_cache_size : flags.max_metaspace_size;
  return {.used = used, .committed = committed, .max = bound == UINT64_MAX ? 0 : std::max(bound, committed)};
}

}  // namespace

std::string pool_name(size_t pool) {
  if (pool <= survivor) return format("{}{} Space", names().young_pool_prefix, pool == eden ? "Eden" : "Survivor");
  if (pool == old) return std::string(names().old_pool);
  return pool == metadata ? "Metaspace" : "CodeCache";
}

std::string_view collector_name(heap::Scope scope) {
  return scope == heap::Scope::young ? names().young_collector : names().old_collector;
}

heap::Usage usage_in(const heap::PoolUsages& heap_pools, size_t pool) {
  if (is_in_heap(pool)) return heap_pools.pools[pool];
  const size_t used = pool == metadata ? Lifetimes::metadata_bytes() : engine->statistics().code_bytes;
  if (used > peak_outside_heap(pool)) peak_outside_heap(pool) = used;
  return usage_outside_heap(pool, used);
}

Result<Ref<Object>> make_usage(Thread& thread, heap::Usage usage, size_t initial) {
  int64_t max = usage.max != 0 ? static_cast<int64_t>(std::max(usage.max, usage.committed)) : -1;
  return construct(thread, MemoryUsage::constructor, initial, usage.used, usage.committed, max);
}

heap::Usage peak_usage_outside_heap(size_t pool) {
  usage_in({}, pool);
  return usage_outside_heap(pool, peak_outside_heap(pool));
}

void reset_peak_outside_heap(size_t pool) { peak_outside_heap(pool) = 0; }

std::string describe_pools() {
  const heap::PoolUsages heap_pools = heap_usage();
  auto line = [](const std::string& name, heap::Usage usage) {
    return format("{:<20} total {}K, used {}K{}\n", name, usage.committed / kib, usage.used / kib,
                  usage.max != 0 ? format(", maximum {}K", usage.max / kib) : "");
  };
  std::string text = line(" Java heap", heap_pools.total);
  for (size_t pool = 0; pool < pool_count; pool++) {
    text += line((is_in_heap(pool) ? "  " : " ") + pool_name(pool), usage_in(heap_pools, pool));
  }
  return text;
}

}  // namespace carafe::management
