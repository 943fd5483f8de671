// The heap's account of its memory and its collections, for Runtime, the management beans and -XX:+PrintGC.
#include "base/log.h"
#include "heap/gc_log.h"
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
  size_t whole_eden = std::max(eden, std::min(collector_.eden_limit() * region_size, max - survivor - old));
  size_t committed =
      std::max({regions.resident_count() * region_size, settings_.initial_size, whole_eden + survivor + old});
  PoolUsages usage;
  size_t largest_eden = collector_.sizing().largest_eden() * region_size;
  size_t largest_survivor = std::max(align_down(largest_eden / settings_.survivor_ratio, region_size), region_size);
  size_t old_used = spaces_.old.used_size() + bytes_in(RegionKind::humongous, RegionKind::humongous_tail);
  usage[Pool::eden] = {.used = eden - spaces_.eden.room(), .committed = whole_eden, .max = largest_eden};
  usage[Pool::survivor] = {.used = spaces_.survivor_size, .committed = survivor, .max = largest_survivor};
  usage[Pool::old] = {.used = old_used, .committed = committed - whole_eden - survivor, .max = max};
  usage.total = {.committed = committed, .max = max};

  // Each collection measures first, so this sees every peak.
  for (size_t i = 0; i < pool_count; i++) {
    const Usage& now = usage.pools[i];
    Usage& peak = peak_.pools[i];
    peak = {
        .used = std::max(peak.used, now.used), .committed = std::max(peak.committed, now.committed), .max = now.max};
    usage.total.used += now.used;
  }
  return usage;
}

void Heap::record(const Event& event) {
  int64_t end = os::monotonic_nanos();
  PoolUsages after = measure();
  CollectionHistory& history = histories_[static_cast<size_t>(event.scope)];
  history = {.count = history.count + (event.is_counted ? 1 : 0),
             .total_nanos = history.total_nanos + (event.is_counted ? end - event.start : 0),
             .last_start = event.start,
             .last_end = end,
             .last_workers = event.workers,
             .is_last_counted = event.is_counted,
             .last_cause = name_of(event.cause, event.scope),
             .tenuring_threshold = collector_.sizing().tenuring().threshold,
             .before_last = event.before,
             .after_last = after};
  pause_count_++;
  if (listener_) {
    listener_->usage_changed(after);
    listener_->collected(event.scope, history);
  }
  gc_log::pause_ended(event.name, history, collector_.sizing().tenuring(), spaces_.host.metadata_size());
}

void Heap::log_final_usage() {
  if (is_logged(LogTopic::gc_exit)) gc_log::vm_ends(usage());
}

const char* Heap::name_of(Cause cause, Scope scope) const {
  if (cause == Cause::allocation && settings_.composition.kind == CollectorKind::garbage_first) {
    return scope == Scope::young ? "G1 Evacuation Pause" : "G1 Compaction Pause";
  }
  constexpr std::array names{"Allocation Failure",           "System.gc()",       "Stress", "Last Resort",
                             "Metadata GC Threshold",        "Memory Limit",      "Idle",   "No GC",
                             "Heap Inspection Initiated GC", "Diagnostic Command"};
  return names[static_cast<size_t>(cause)];
}

void Heap::report_usage() {
  if (listener_) listener_->usage_changed(measure());
}

void Heap::set_listener(Listener* listener) {
  std::scoped_lock lock(mutex_);
  listener_ = listener;
  report_usage();
}

size_t Heap::resident_size() {
  std::scoped_lock lock(mutex_);
  return spaces_.regions.resident_count() * region_size;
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
