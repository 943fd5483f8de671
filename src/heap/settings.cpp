#include "heap/settings.h"

#include "base/durations.h"
#include "base/flags.h"
#include "heap/regions.h"
#include "object/header.h"

namespace carafe::heap {
namespace {

constexpr size_t heap_granule = 2 * mib;
constexpr size_t largest_narrow_heap = narrow_reach - null_guard_size;
constexpr size_t largest_heap = wide_reach - null_guard_size;
constexpr size_t default_initial_size = 8 * mib;
// On a small machine the default bound is half of the memory, up to this.
constexpr size_t small_machine_heap = 128 * mib;
// Under a limit the heap takes only what the rest of the process leaves, so its bound can be generous.
constexpr double limited_ram_percentage = 75;

size_t percent_of(uint64_t size, double percentage) {
  return static_cast<size_t>(static_cast<double>(size) * percentage / 100);
}

class Reader {
 public:
  Reader(Flags& flags, const std::vector<std::string>& given, const Machine& machine)
      : flags_(flags), given_(given), machine_(machine) {}

  SettingsOutcome run() {
    check_sizes();
    if (!outcome_.fault) read_collector();
    if (!outcome_.fault) read_sizes();
    if (!outcome_.fault) read_rules();
    return outcome_;
  }

 private:
  bool is_given(std::string_view name) const { return std::find(given_.begin(), given_.end(), name) != given_.end(); }

  void refuse(const std::string& message) {
    if (!outcome_.fault) outcome_.fault = message;
  }

  void check_sizes() {
    if (flags_.max_heap_size != 0 && flags_.max_heap_size < heap_granule) {
      refuse(format("Too small maximum heap: MaxHeapSize (-Xmx) is {} bytes, and must be at least 2m",
                    flags_.max_heap_size));
    }
    if (size_t most = largest_heap - default_initial_size; flags_.heap_start_offset > most)
      refuse(format("HeapStartOffset is {}, and must be at most {}", flags_.heap_start_offset, most));
  }

  CollectorKind choose_collector() {
    struct Choice {
      std::string_view flag;
      bool is_chosen;
      CollectorKind kind;
    };
    const Choice choices[] = {
        {"UseSerialGC", flags_.use_serial_gc, CollectorKind::serial},
        {"UseParallelGC", flags_.use_parallel_gc, CollectorKind::parallel},
        {"UseParallelOldGC", flags_.use_parallel_old_gc && !flags_.use_parallel_gc, CollectorKind::parallel},
        {"UseConcMarkSweepGC", flags_.use_mark_sweep_gc, CollectorKind::mark_sweep},
        {"UseParNewGC", flags_.use_par_new_gc && !flags_.use_mark_sweep_gc, CollectorKind::parallel_young},
        {"UseG1GC", flags_.use_g1_gc, CollectorKind::garbage_first},
        {"UseZGC", std::exchange(flags_.use_z_gc, false), CollectorKind::adaptive},
        {"UseShenandoahGC", std::exchange(flags_.use_shenandoah_gc, false), CollectorKind::adaptive},
    };
    const Choice* chosen = nullptr;
    for (const Choice& choice : choices) {
      if (!choice.is_chosen) continue;
      if (chosen) refuse(format("Multiple garbage collectors selected: {} and {}", chosen->flag, choice.flag));
      chosen = &choice;
    }
    if (chosen && chosen->kind == CollectorKind::adaptive) {
      outcome_.warnings.push_back(format("-XX:+{} selects the default collector", chosen->flag));
    }
    return chosen ? chosen->kind : CollectorKind::adaptive;
  }

  void read_collector() {
    // Workers beyond the first eight gain less and less.
    auto processors = static_cast<int64_t>(machine_.processors);
    if (flags_.parallel_gc_threads == 0) flags_.parallel_gc_threads = std::min(processors, 4 + (processors / 2));
    if (flags_.concurrent_gc_threads == 0) flags_.concurrent_gc_threads = flags_.parallel_cms_threads;
    if (flags_.concurrent_gc_threads == 0) flags_.concurrent_gc_threads = (flags_.parallel_gc_threads + 3) / 4;

    CollectorKind kind = choose_collector();
    Composition& composition = settings_.composition;
    composition = compose(kind, flags_.parallel_gc_threads, flags_.concurrent_gc_threads);
    if (kind == CollectorKind::parallel) {
      flags_.use_parallel_gc = true;
      flags_.use_parallel_old_gc |= !is_given("UseParallelOldGC");
      if (!flags_.use_parallel_old_gc) composition.full_workers = 1;
    } else if (kind == CollectorKind::mark_sweep) {
      flags_.use_par_new_gc |= !is_given("UseParNewGC");
      if (!flags_.use_par_new_gc) composition.young_workers = 1;
    }
  }

  size_t default_max_size() const {
    size_t share = percent_of(machine_.memory, flags_.max_ram_percentage);
    // As in HotSpot, the default gives up narrow references only for a share of memory that was asked for.
    bool is_asked = is_given("MaxRAMPercentage") || is_given("MaxRAM");
    bool may_be_wide =
        !flags_.use_compressed_oops || (is_asked && share > largest_narrow_heap && !is_given("UseCompressedOops"));
    size_t most = may_be_wide ? largest_heap : largest_narrow_heap;
    size_t small_share = percent_of(machine_.memory, flags_.min_ram_percentage);
    if (is_given("MinRAMPercentage") && small_share < small_machine_heap) {
      share = small_share;
    } else if (!is_given("MaxRAMPercentage")) {
      share = machine_.has_memory_limit ? percent_of(machine_.memory, limited_ram_percentage)
                                        : std::max(share, std::min<size_t>(small_share, small_machine_heap));
    }
    // HotSpot rounds up to whole regions, of which it has 1024 or more.
    share = align_up(share, std::bit_ceil(share / 1024));
    size_t young = std::min(std::max(flags_.young_size, flags_.max_young_size), largest_heap);
    return std::max({std::min(share, most), flags_.initial_heap_size, 2 * young, default_initial_size});
  }

  // Chooses the width of references, and returns as much of the size as they reach.
  size_t fit_to_references(size_t size) {
    flags_.heap_start_offset = align_down(flags_.heap_start_offset, heap_granule);
    bool needs_wide = size > largest_narrow_heap || flags_.heap_start_offset != 0;
    if (needs_wide && std::exchange(flags_.use_compressed_oops, false) && is_given("UseCompressedOops")) {
      outcome_.warnings.emplace_back("Max heap size too large for Compressed Oops");
    }
    if (size > wide_reach) {
      outcome_.warnings.push_back(format("MaxHeapSize (-Xmx) is lowered to {}g, the largest heap", wide_reach / gib));
    }
    return std::min(size, largest_heap - flags_.heap_start_offset);
  }

  void read_sizes() {
    size_t max_size = flags_.max_heap_size != 0 ? flags_.max_heap_size : default_max_size();
    if (flags_.initial_heap_size > max_size) {
      refuse(
          "Initial heap size set to a larger value than the maximum heap size: InitialHeapSize (-Xms) exceeds "
          "MaxHeapSize (-Xmx)");
    }
    if (flags_.young_size > max_size) {
      outcome_.warnings.emplace_back("NewSize (-Xmn) exceeds MaxHeapSize (-Xmx), and is reduced to it");
    } else if (flags_.max_young_size != 0 && flags_.young_size > flags_.max_young_size) {
      outcome_.warnings.emplace_back("NewSize (-Xmn) exceeds MaxNewSize, which is raised to it");
    }
    max_size = align_up(fit_to_references(max_size), heap_granule);
    size_t initial_size = flags_.initial_heap_size;
    if (initial_size == 0) {
      initial_size = std::max(percent_of(machine_.memory, flags_.initial_ram_percentage), default_initial_size);
    }
    settings_.max_size = flags_.max_heap_size = max_size;
    settings_.initial_size = flags_.initial_heap_size = align_up(std::min(initial_size, max_size), heap_granule);
    read_young_sizes();
  }

  void read_young_sizes() {
    auto fit = [&](size_t size) { return align_up(std::min(size, settings_.max_size), region_size); };
    size_t parts = flags_.new_ratio + 1;
    size_t most = std::max(flags_.max_young_size, flags_.young_size);
    size_t least = flags_.young_size;
    if (is_given("NewRatio") && most == 0) {
      most = std::max(settings_.max_size / parts, region_size);
      least = std::max(settings_.initial_size / parts, region_size);
    }
    settings_.least_young_size = flags_.young_size = fit(least);
    settings_.most_young_size = flags_.max_young_size = fit(most);
  }

  void read_rules() {
    const Composition& composition = settings_.composition;
    constexpr int64_t roomy_survivor_ratio = 3;
    if (composition.favours_throughput && !is_given("SurvivorRatio")) flags_.survivor_ratio = roomy_survivor_ratio;
    constexpr int64_t garbage_first_pause_millis = 200;
    if (composition.kind == CollectorKind::garbage_first && !is_given("MaxGCPauseMillis")) {
      flags_.max_gc_pause_millis = garbage_first_pause_millis;
    }
    if (is_given("InitiatingHeapOccupancyPercent")) {
      settings_.initiating_percent = std::max<int64_t>(flags_.initiating_occupancy, 1);
    } else if (is_given("CMSInitiatingOccupancyFraction")) {
      settings_.initiating_percent = std::max<int64_t>(flags_.cms_initiating_occupancy, 1);
    }
    settings_.survivor_ratio = flags_.survivor_ratio;
    settings_.target_survivor_percent = flags_.target_survivor_ratio;
    settings_.max_tenuring_threshold = std::min<uint32_t>(flags_.max_tenuring_threshold, header::max_age);
    settings_.adapts_tenuring =
        !is_given("SurvivorRatio") && !is_given("TargetSurvivorRatio") && !is_given("MaxTenuringThreshold");
    settings_.pretenure_size = flags_.pretenure_size;
    settings_.pause_goal = flags_.max_gc_pause_millis * nanos_per_milli;
    settings_.time_goal = 1 / (1 + static_cast<double>(flags_.gc_time_ratio));
    settings_.soft_reference_millis_per_mib = std::min<int64_t>(flags_.soft_reference_millis_per_mib, INT32_MAX);
    settings_.keeps_soft_by_max_size = machine_.has_memory_limit || is_given("MaxHeapSize") ||
                                       is_given("MaxRAMPercentage") || is_given("SoftRefLRUPolicyMSPerMB");
    settings_.has_memory_limit = machine_.has_memory_limit;
    settings_.stress_interval = flags_.gc_stress_interval;
    settings_.verifies = flags_.verify_heap;
    settings_.touches_early = flags_.always_pre_touch;
  }

  Flags& flags_;
  const std::vector<std::string>& given_;
  const Machine& machine_;
  SettingsOutcome outcome_;
  Settings& settings_ = outcome_.settings;
};

}  // namespace

int64_t Settings::soft_reference_millis(size_t live, size_t free) const {
  // A bound that only reflects the machine would keep forgotten caches, and the class loaders in them, for hours.
  constexpr size_t least_room = 128 * mib;
  const size_t room = keeps_soft_by_max_size ? free : std::min(free, std::max(live, least_room));
  return static_cast<int64_t>(room / mib) * soft_reference_millis_per_mib;
}

SettingsOutcome settle_flags(Flags& flags, const std::vector<std::string>& given, const Machine& machine) {
  return Reader(flags, given, machine).run();
}

}  // namespace carafe::heap
