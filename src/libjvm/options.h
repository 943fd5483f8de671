// The options that the launcher or an embedding program passes, turned into flags and VM-wide state.
#pragma once

#include "base/log.h"
#include "libjvm/option_sources.h"
#include "runtime/vm.h"

namespace carafe {

struct OptionReport {
  std::optional<std::string> error;  // Names the first option that is wrong.
  std::vector<std::string> warnings;
  std::vector<FlagSetting> settings;
  LogOutputs logs{{.name = "stdout"}, {.name = "stderr"}};
  std::optional<std::string> answer;  // To an option that only asks for a text. The VM prints it, and exits.
};

// A later option overrides an earlier one, except that those of an -XX:Flags file come first.
OptionReport apply_options(std::span<const Option> options, bool ignores_unknown, Flags& flags, Vm& vm);

}  // namespace carafe
