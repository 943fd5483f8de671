// A collector is a choice among the shared parts, and a goal for the sizes of the generations.
#pragma once

#include "heap/usage.h"

namespace carafe::heap {

struct Composition {
  bool is_concurrent() const { return sweeps || evacuates_old; }

  CollectorKind kind = CollectorKind::serial;
  size_t young_workers = 1;
  size_t full_workers = 1;
  size_t concurrent_workers = 1;

  // What follows a concurrent marking. With both, regions are evacuated only if their holes are not needed.
  bool sweeps = false;
  bool evacuates_old = false;

  // While the heap is small, the thread that ran out of room does everything alone, in pauses.
  bool starts_serial = false;
  // The generations grow until collecting takes a set share of the time, whatever that costs in memory.
  bool favours_throughput = false;
};

constexpr Composition compose(CollectorKind kind, size_t workers, size_t concurrent_workers) {
  Composition parallel{
      .kind = kind, .young_workers = workers, .full_workers = workers, .concurrent_workers = concurrent_workers};
  switch (kind) {
    case CollectorKind::serial: return {};
    case CollectorKind::parallel_young: parallel.full_workers = 1; break;
    case CollectorKind::parallel: parallel.favours_throughput = true; break;
    case CollectorKind::mark_sweep: parallel.sweeps = true; break;
    case CollectorKind::garbage_first: parallel.evacuates_old = true; break;
    case CollectorKind::adaptive: parallel.sweeps = parallel.evacuates_old = parallel.starts_serial = true; break;
  }
  return parallel;
}

}  // namespace carafe::heap
