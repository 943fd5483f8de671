// What the heap's flags ask for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/bits.h"
#include "heap/composition.h"

namespace carafe {
struct Flags;
}

namespace carafe::heap {

inline constexpr size_t region_size = 256 * kib;

struct Settings {
  Composition composition;
  size_t max_size = 0;
  size_t initial_size = 0;
  // Of Eden and two survivor spaces. Zero leaves each bound to the collector.
  size_t least_young_size = 0;
  size_t most_young_size = 0;
  size_t survivor_ratio = 8;
  size_t target_survivor_percent = 50;
  uint32_t max_tenuring_threshold = 15;
  bool adapts_tenuring = false;   // No flag has set the three above.
  size_t pretenure_size = 0;      // Larger objects start old, unless it is zero.
  int64_t pause_goal = 0;         // In nanoseconds; zero if none was set.
  double time_goal = 0.01;        // The share of the time, for a collector that favours throughput.
  size_t initiating_percent = 0;  // Of the heap, at which marking starts; zero lets it follow the program.
  int64_t soft_reference_millis_per_mib = 1000;
  bool keeps_soft_by_max_size = true;  // Someone chose the bound, or the rate above.
  bool has_memory_limit = false;
  bool touches_early = false;  // The initial size, at start-up.
  uint64_t stress_interval = 0;
  bool verifies = false;

  // How long a soft reference may go unused, by the bytes that the last marking found.
  int64_t soft_reference_millis(size_t live, size_t free) const;
};

struct Machine {
  uint64_t memory = 0;
  bool has_memory_limit = false;  // Then `memory` is that limit.
  size_t processors = 1;
};

struct SettingsOutcome {
  Settings settings;
  std::optional<std::string> fault;  // Names the flags that are out of range or contradict each other.
  std::vector<std::string> warnings;
};

// `given` has the names of the flags that the user set. Without a fault, `flags` then holds the values in use.
SettingsOutcome settle_flags(Flags& flags, const std::vector<std::string>& given, const Machine& machine);

}  // namespace carafe::heap
