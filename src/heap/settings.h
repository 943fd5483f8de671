// What the heap's flags ask for.
#pragma once

#include <optional>
#include <string>

#include "base/bits.h"

namespace carafe {
struct Flags;
}

namespace carafe::heap {

struct Settings {
  size_t max_size = 0;
  size_t initial_size = 0;
  size_t young_size = 0;  // Zero lets it follow the program.
  size_t survivor_ratio = 8;
  uint32_t max_tenuring_threshold = 15;
  int64_t soft_reference_millis_per_mib = 1000;
  uint64_t stress_interval = 0;
  bool verifies = false;
};

// Returns a message that names the flags at fault, if they are out of range or contradict each other.
std::optional<std::string> read_settings(const Flags& given, uint64_t physical_memory, Settings& settings);

}  // namespace carafe::heap
