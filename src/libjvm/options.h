// The options that the launcher or an embedding program passes, turned into flags and VM-wide state.
#pragma once

#include "base/log.h"
#include "runtime/vm.h"

namespace carafe {

struct OptionReport {
  std::optional<std::string> error;  // Names the first option that is wrong.
  std::vector<std::string> warnings;
  std::vector<LogOutput> logs{{.name = "stdout"}};
};

// A later option overrides an earlier one.
OptionReport apply_options(std::span<const std::string> options, bool ignores_unknown, Flags& flags, Vm& vm);

// Splits the text of an environment variable or an options file at white space outside quotes. Null if a quote is open.
std::optional<std::vector<std::string>> split_options(std::string_view text);

}  // namespace carafe
