#include "heap/gc_log.h"

#include <sys/resource.h>

#include "base/log.h"

namespace carafe::heap::gc_log {
namespace {

struct Dialect {
  char collector[24];
  char young[12];  // Empty where the generations are counted in regions.
  char old[12];
};

constexpr Dialect dialect_of(CollectorKind kind) {
  switch (kind) {
    case CollectorKind::serial: return {"Serial", "DefNew", "Tenured"};
    case CollectorKind::parallel_young:
    case CollectorKind::parallel: return {"Parallel", "PSYoungGen", "ParOldGen"};
    case CollectorKind::mark_sweep: return {"Concurrent Mark Sweep", "ParNew", "CMS"};
    default: return {"G1", "", ""};
  }
}

// Analysers take no smaller region.
constexpr size_t logged_region_size = mib;

// A concurrent phase whose start has been logged.
struct OpenPhase {
  std::string_view name;
  int64_t start = 0;
  rusage usage_at_start{};
};

Dialect dialect;
size_t most_workers = 1;
uint64_t next_number = 0;
uint64_t cycle_number = 0;
OpenPhase open_phase;
// Of the pause in progress.
rusage usage_at_start;
size_t metadata_at_start = 0;
size_t metadata_at_end = 0;
std::optional<Evacuation> survivors;

bool counts_regions() { return dialect.young[0] == '\0'; }

double millis_between(int64_t start, int64_t end) { return static_cast<double>(end - start) / 1e6; }

double seconds_between(timeval start, timeval end) {
  return static_cast<double>(end.tv_sec - start.tv_sec) + (static_cast<double>(end.tv_usec - start.tv_usec) / 1e6);
}

rusage usage_now() {
  rusage usage{};
  if (is_logged(LogTopic::gc_cpu)) getrusage(RUSAGE_SELF, &usage);
  return usage;
}

// Of the whole process. Analysers take this line for the end of an event.
void log_processor_time(uint64_t number, const rusage& start, double millis) {
  rusage now = usage_now();
  log(LogTopic::gc_cpu, "GC({}) User={:.2f}s Sys={:.2f}s Real={:.2f}s", number,
      seconds_between(start.ru_utime, now.ru_utime), seconds_between(start.ru_stime, now.ru_stime), millis / 1e3);
}

void open(std::string_view name) {
  open_phase = {.name = name, .start = os::monotonic_nanos(), .usage_at_start = usage_now()};
  log(LogTopic::gc, "GC({}) Concurrent {}", cycle_number, name);
}

void close() {
  OpenPhase phase = std::exchange(open_phase, {});
  if (phase.name.empty()) return;
  double millis = millis_between(phase.start, os::monotonic_nanos());
  log(LogTopic::gc, "GC({}) Concurrent {} {:.3f}ms", cycle_number, phase.name, millis);
  if (!counts_regions()) log_processor_time(cycle_number, phase.usage_at_start, millis);
}

std::string title_of(std::string_view name, std::string_view cause) {
  bool is_young = name.starts_with("Young");
  if (!is_young && name != "Full") return format("Pause {}", name);
  if (!counts_regions()) return format("Pause {} ({})", is_young ? "Young" : name, cause);
  if (cause == "Allocation Failure") cause = is_young ? "G1 Evacuation Pause" : "G1 Compaction Pause";
  return format("Pause {} ({})", name == "Young" ? "Young (Normal)" : name, cause);
}

void log_ages(uint64_t number, const Evacuation& evacuation, const Tenuring& next) {
  log(LogTopic::gc_tenuring, "GC({}) Desired survivor size {} bytes, new threshold {} (max threshold {})", number,
      next.survivor_regions * region_size, next.threshold, next.max_threshold);
  log(LogTopic::gc_ages, "GC({}) Age table with threshold {} (max threshold {})", number, next.threshold,
      next.max_threshold);
  for (size_t age = 1, total = 0; age < evacuation.bytes_by_age.size(); age++) {
    size_t bytes = evacuation.bytes_by_age[age];
    total += bytes;
    if (bytes != 0) log(LogTopic::gc_ages, "GC({}) - age {:3}: {:10} bytes, {:10} total", number, age, bytes, total);
  }
}

void log_regions(uint64_t number, const PoolUsages& before, const PoolUsages& after) {
  auto count = [](size_t bytes) { return (bytes + logged_region_size - 1) / logged_region_size; };
  auto change = [&](Pool pool) { return format("{}->{}", count(before[pool].used), count(after[pool].used)); };
  log(LogTopic::gc_heap, "GC({}) Eden regions: {}({})", number, change(Pool::eden), count(after[Pool::eden].committed));
  log(LogTopic::gc_heap, "GC({}) Survivor regions: {}({})", number, change(Pool::survivor),
      count(after[Pool::survivor].committed));
  log(LogTopic::gc_heap, "GC({}) Old regions: {}", number, change(Pool::old));
  // The old pool has those objects too.
  log(LogTopic::gc_heap, "GC({}) Humongous regions: 0->0", number);
}

void log_generations(uint64_t number, const PoolUsages& before, const PoolUsages& after) {
  const Usage& old = after[Pool::old];
  log(LogTopic::gc_heap, "GC({}) {}: {}K->{}K({}K)", number, dialect.young,
      (before.total.used - before[Pool::old].used) / kib, (after.total.used - old.used) / kib,
      (after.total.committed - old.committed) / kib);
  log(LogTopic::gc_heap, "GC({}) {}: {}K->{}K({}K)", number, dialect.old, before[Pool::old].used / kib, old.used / kib,
      old.committed / kib);
}

void log_spaces(uint64_t number, const PoolUsages& before, const PoolUsages& after) {
  (counts_regions() ? log_regions : log_generations)(number, before, after);
  log(LogTopic::gc_metaspace, "GC({}) Metaspace: {}K->{}K({}K)", number, metadata_at_start / kib, metadata_at_end / kib,
      std::max(metadata_at_start, metadata_at_end) / kib);
}

void log_pause(uint64_t number, std::string_view name, const CollectionHistory& history, const Tenuring& next) {
  const PoolUsages& before = history.before_last;
  const PoolUsages& after = history.after_last;
  std::string title = format("GC({}) {}", number, title_of(name, history.last_cause));
  log_line(LogTopic::gc_start, title, history.last_start);
  if (name != "Remark") {
    log(LogTopic::gc_task, "GC({}) Using {} workers of {} for {}", number, history.last_workers, most_workers,
        survivors ? "evacuation" : "full compaction");
    if (survivors) log_ages(number, *survivors, next);
    log_spaces(number, before, after);
  }
  double millis = millis_between(history.last_start, history.last_end);
  log(LogTopic::gc, "{} {}M->{}M({}M) {:.3f}ms", title, before.total.used / mib, after.total.used / mib,
      after.total.committed / mib, millis);
  log_processor_time(number, usage_at_start, millis);
}

bool is_any_logged() {
  for (auto topic = LogTopic::gc; topic <= LogTopic::gc_ages; topic = LogTopic(static_cast<int>(topic) + 1)) {
    if (is_logged(topic)) return true;
  }
  return false;
}

}  // namespace

void heap_created(const Settings& settings) {
  const Composition& composition = settings.composition;
  dialect = dialect_of(composition.kind);
  most_workers = std::max(composition.young_workers, composition.full_workers);
  log(LogTopic::gc, "Using {}", dialect.collector);
  if (!is_logged(LogTopic::gc_init)) return;
  if (composition.kind == CollectorKind::adaptive) log(LogTopic::gc_init, "Collector: Carafe's default, logged as G1");
  log(LogTopic::gc_init, "Memory: {}M", os::physical_memory() / mib);
  if (counts_regions()) log(LogTopic::gc_init, "Heap Region Size: {}M", logged_region_size / mib);
  log(LogTopic::gc_init, "Heap Initial Capacity: {}M", settings.initial_size / mib);
  log(LogTopic::gc_init, "Heap Max Capacity: {}M", settings.max_size / mib);
  log(LogTopic::gc_init, "Pre-touch: {}", settings.touches_early ? "Enabled" : "Disabled");
  log(LogTopic::gc_init, "Parallel Workers: {}", most_workers);
  if (composition.is_concurrent()) log(LogTopic::gc_init, "Concurrent Workers: {}", composition.concurrent_workers);
}

void pause_begins(size_t metadata_size) {
  survivors.reset();
  usage_at_start = usage_now();
  metadata_at_start = metadata_size;
}

void note_survivors(const Evacuation& evacuation) { survivors = evacuation; }

// A concurrent cycle has one number, which its remark shares. A full collection ends it.
void pause_ended(std::string_view name, const CollectionHistory& history, const Tenuring& next, size_t metadata_size) {
  metadata_at_end = metadata_size;
  bool is_remark = name == "Remark";
  bool starts_cycle = name == "Young (Concurrent Start)";
  if (is_remark && !counts_regions()) close();
  uint64_t number = is_remark ? cycle_number : next_number++;
  if (is_any_logged()) log_pause(number, name, history, next);
  if (is_remark || starts_cycle || name == "Full") close();
  if (starts_cycle) {
    cycle_number = next_number++;
    open(counts_regions() ? "Cycle" : "Mark");
  }
  if (is_remark && !counts_regions()) open("Sweep");
}

void concurrent_phase_ended() {
  if (!counts_regions()) close();
}

void vm_ends(const PoolUsages& usage) {
  log(LogTopic::gc_exit, "Heap");
  auto line = [](std::string_view name, const Usage& part) {
    log(LogTopic::gc_exit, " {:<14} total {}K, used {}K", name, part.committed / kib, part.used / kib);
  };
  line("whole heap", usage.total);
  line("eden space", usage[Pool::eden]);
  line("survivor space", usage[Pool::survivor]);
  line("old generation", usage[Pool::old]);
}

}  // namespace carafe::heap::gc_log
