// What a run reused and what it did not, as it leaves it for `carafe cache explain`.
#pragma once

#include "warm/store/folder.h"

namespace carafe::store {

struct Report {
  std::string program;
  std::string lines;  // The counters, under their subjects.
  int64_t epoch_nanos;
};

// Of the counters as they are now. False if the program has no folder.
bool write_report(const ProgramFolder& folder, std::string_view program);
// Control characters come back as question marks.
std::optional<Report> read_report(const ProgramFolder& folder);

}  // namespace carafe::store
