// What a run reused and what it did not, as it leaves it for `carafe cache explain`.
#pragma once

#include "warm/store/file.h"

namespace carafe::store {

struct Report {
  std::string program;
  std::string lines;  // The counters, under their subjects.
  int64_t epoch_nanos;
};

// With question marks for control characters, but for `kept`.
std::string printable(std::string_view text, char kept = ' ');

// Of the counters as they are now.
std::string describe_counters();
bool write_report(const std::string& path, std::string_view program);
std::optional<Report> read_report(const std::string& path);

}  // namespace carafe::store
