#include "heap/settings.h"

#include "base/flags.h"
#include "heap/regions.h"
#include "object/header.h"

namespace carafe::heap {
namespace {

constexpr size_t heap_granule = 2 * mib;
constexpr size_t largest_heap = addressable_size - null_guard_size;
constexpr size_t default_initial_size = 8 * mib;
// On a small machine the default bound is half of the memory, up to this.
constexpr size_t small_machine_heap = 128 * mib;

std::optional<std::string> check_ranges(const Flags& given) {
  if (given.max_heap_size != 0 && given.max_heap_size < heap_granule) {
    return format("Too small maximum heap: MaxHeapSize (-Xmx) is {} bytes, and must be at least 2m",
                  given.max_heap_size);
  }
  if (std::max({given.max_heap_size, given.initial_heap_size, given.young_size}) > addressable_size) {
    return "Too large heap: MaxHeapSize (-Xmx), InitialHeapSize (-Xms) and NewSize (-Xmn) must be at most 32g";
  }
  if (!(given.max_ram_percentage >= 0 && given.max_ram_percentage <= 100)) {
    return format("MaxRAMPercentage is {}, and must be between 0 and 100", given.max_ram_percentage);
  }
  if (given.survivor_ratio < 1) return format("SurvivorRatio is {}, and must be at least 1", given.survivor_ratio);
  if (given.max_tenuring_threshold < 0 || given.max_tenuring_threshold > header::max_age + 1) {
    return format("MaxTenuringThreshold is {}, and must be between 0 and 16", given.max_tenuring_threshold);
  }
  if (given.soft_reference_millis_per_mib < 0) return "SoftRefLRUPolicyMSPerMB must not be negative";
  if (given.gc_stress_interval < 0) return "GCStressInterval must not be negative";
  return std::nullopt;
}

size_t default_max_size(const Flags& given, uint64_t physical_memory) {
  auto share = static_cast<size_t>(static_cast<double>(physical_memory) * given.max_ram_percentage / 100);
  if (given.max_ram_percentage == Flags().max_ram_percentage) {
    share = std::max(share, std::min<size_t>(physical_memory / 2, small_machine_heap));
  }
  return std::max({share, given.initial_heap_size, 2 * given.young_size, default_initial_size});
}

}  // namespace

std::optional<std::string> read_settings(const Flags& given, uint64_t physical_memory, Settings& settings) {
  if (auto fault = check_ranges(given)) return fault;
  size_t max_size = given.max_heap_size != 0 ? given.max_heap_size : default_max_size(given, physical_memory);
  if (given.initial_heap_size > max_size) {
    return "Initial heap size set to a larger value than the maximum heap size: InitialHeapSize (-Xms) exceeds "
           "MaxHeapSize (-Xmx)";
  }
  if (given.young_size > max_size) {
    return "Young generation set to a larger size than the maximum heap size: NewSize (-Xmn) exceeds MaxHeapSize "
           "(-Xmx)";
  }
  max_size = std::min(align_up(max_size, heap_granule), largest_heap);
  size_t initial_size = given.initial_heap_size != 0 ? given.initial_heap_size : default_initial_size;
  settings = {
      .max_size = max_size,
      .initial_size = std::min(align_up(initial_size, heap_granule), max_size),
      .young_size = std::min(align_up(given.young_size, region_size), max_size),
      .survivor_ratio = static_cast<size_t>(given.survivor_ratio),
      .max_tenuring_threshold = std::min<uint32_t>(given.max_tenuring_threshold, header::max_age),
      .soft_reference_millis_per_mib = std::min<int64_t>(given.soft_reference_millis_per_mib, INT32_MAX),
      .stress_interval = static_cast<uint64_t>(given.gc_stress_interval),
      .verifies = given.verify_heap,
  };
  return std::nullopt;
}

}  // namespace carafe::heap
