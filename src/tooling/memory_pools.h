// The VM's memory as monitoring sees it: five pools and two collectors. Libraries know them by HotSpot's names, which
// differ by collector.
#pragma once

#include <string>

#include "heap/usage.h"
#include "runtime/thread.h"

namespace carafe::management {

// The heap's pools come first, in the order of heap::Pool.
enum PoolIndex : uint8_t { eden, survivor, old, metadata, code, pool_count };

constexpr bool is_in_heap(size_t pool) { return pool < heap::pool_count; }

std::string pool_name(size_t pool);
std::string_view collector_name(heap::Scope scope);

// These take no lock. A maximum of zero is undefined.
heap::Usage usage_in(const heap::PoolUsages& heap_pools, size_t pool);
heap::Usage peak_usage_outside_heap(size_t pool);
void reset_peak_outside_heap(size_t pool);

// A line for the heap, and one for each pool.
std::string describe_pools();

struct MemoryUsage : Object {
  JAVA_CLASS("java/lang/management/MemoryUsage");
  JAVA_METHOD(constructor, "<init>", "(JJJJ)V");
};

Result<Ref<Object>> make_usage(Thread& thread, heap::Usage usage, size_t initial = 0);

}  // namespace carafe::management
