// The options that name files of options.
#pragma once

#include <span>

#include "libjvm/option_report.h"
#include "libjvm/option_sources.h"

namespace carafe {

// Those of an -XX:VMOptionsFile take its place, and those of an -XX:Flags file come before all others.
Result<std::vector<Option>> with_files_read(std::span<const Option> given, OptionReport& report);

}  // namespace carafe
