// The heap's account of its memory and its collections, for Runtime, the management beans and -XX:+PrintGC.
#include "base/log.h"
#include "heap/heap.h"

namespace carafe::heap {

PoolUsages Heap::measure() {
  const Regions& regions = spaces_.regions;
  auto bytes_in = [&](auto... kinds) { return (regions.count(kinds) + ...) * region_size; };
  size_t eden = bytes_in(RegionKind::eden);
  size_t survivor = bytes_in(RegionKind::survivor);
  size_t old = bytes_in(RegionKind::old, RegionKind::humongous, RegionKind::humongous_tail);

  // Any pool may come to have any region. The free ones that Eden will take count as its own, and the others as old.
  size_t max = settings_.max_size;
  size_t whole_eden = std::max(eden, std::min(collector_->eden_limit() * region_size, max - survivor - old));
  size_t committed =
      std::max({regions.resident_count() * region_size, settings_.initial_size, whole_eden + survivor + old});
  PoolUsages usage;
  usage[Pool::eden] = {.used = eden - spaces_.eden.room(), .committed = whole_eden, .max = max};
  usage[Pool::survivor] = {.used = survivor - spaces_.survivor.room(), .committed = survivor, .max = max};
  usage[Pool::old] = {.used = old - spaces_.old.room(), .committed = committed - whole_eden - survivor, .max = max};
  usage.total = {.committed = committed, .max = max};

  // Usage falls only in a collection, which measures first, so this sees every peak.
  for (size_t i = 0; i < pool_count; i++) {
    const Usage& now = usage.pools[i];
    Usage& peak = peak_.pools[i];
    peak = {.used = std::max(peak.used, now.used), .committed = std::max(peak.committed, now.committed), .max = max};
    usage.total.used += now.used;
  }
  return usage;
}

void Heap::record(Scope scope, Cause cause, int64_t start, const PoolUsages& before) {
  int64_t end = os::monotonic_nanos();
  PoolUsages after = measure();
  CollectionHistory& history = histories_[static_cast<size_t>(scope)];
  history = {.count = history.count + 1,
             .total_nanos = history.total_nanos + (end - start),
             .last_start = start,
             .last_end = end,
             .before_last = before,
             .after_last = after};
  if (!is_logged(LogTopic::gc)) return;
  constexpr std::array causes{"Allocation Failure", "System.gc()", "Stress", "Last Resort"};
  log_line(LogTopic::gc,
           format("GC({}) Pause {} ({}) {}M->{}M({}M) {:.3f}ms", collection_count() - 1,
                  scope == Scope::young ? "Young" : "Full", causes[static_cast<size_t>(cause)], before.total.used / mib,
                  after.total.used / mib, after.total.committed / mib, static_cast<double>(end - start) / 1e6));
}

PoolUsages Heap::usage() {
  std::scoped_lock lock(mutex_);
  return measure();
}

PoolUsages Heap::peak_usage() {
  std::scoped_lock lock(mutex_);
  measure();
  return peak_;
}

void Heap::reset_peak_usage(Pool pool) {
  std::scoped_lock lock(mutex_);
  peak_[pool] = {};
}

CollectionHistory Heap::history(Scope scope) {
  std::scoped_lock lock(mutex_);
  return histories_[static_cast<size_t>(scope)];
}

}  // namespace carafe::heap
