// What the heap reports about itself.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/function_ref.h"
#include "object/reference.h"

namespace carafe::heap {

// In bytes; used <= committed <= max.
struct Usage {
  size_t used = 0;
  size_t committed = 0;
  size_t max = 0;
};

enum class Pool : uint8_t { eden, survivor, old };
inline constexpr size_t pool_count = 3;

struct PoolUsages {
  const Usage& operator[](Pool pool) const { return pools[static_cast<size_t>(pool)]; }
  Usage& operator[](Pool pool) { return pools[static_cast<size_t>(pool)]; }

  std::array<Usage, pool_count> pools;
  Usage total;
};

// A concurrent marking counts as a full collection, and one that also evacuates some old regions as a young one.
enum class Scope : uint8_t { young, full };

// Why a collection runs.
enum class Cause : uint8_t {
  allocation,
  request,
  stress,
  last_resort,
  metadata,
  memory_limit,
  idle,
  cycle,
  inspection,
  command
};

enum class CollectorKind : uint8_t { adaptive, serial, parallel_young, parallel, mark_sweep, garbage_first };

// The collections of one scope so far, and the last of them. Times are from os::monotonic_nanos().
struct CollectionHistory {
  uint64_t count = 0;
  int64_t total_nanos = 0;
  int64_t last_start = 0;
  int64_t last_end = 0;
  size_t last_workers = 0;
  bool is_last_counted = true;
  const char* last_cause = "No GC";  // In HotSpot's words, where it has the same cause.
  uint32_t tenuring_threshold = 0;   // For the next young collection.
  PoolUsages before_last;
  PoolUsages after_last;
};

// Is called by any thread, with the heap's lock held.
class Listener {
 public:
  enum class Moment : uint8_t { before, after };
  // Shows every object that has not been collected.
  using ObjectWalk = FunctionRef<void(FunctionRef<void(Ref<Object>)>)>;

  // The heap has claimed regions or given some back, or a pause has ended.
  virtual void usage_changed(const PoolUsages& usage) = 0;
  // In the pause. The count stays as it was if the pause is not counted as a collection.
  virtual void collected(Scope scope, const CollectionHistory& history) = 0;
  // In the pause, unless that is for an inspection.
  virtual void full_collection(Moment moment, ObjectWalk walk) = 0;

 protected:
  ~Listener() = default;
};

}  // namespace carafe::heap
