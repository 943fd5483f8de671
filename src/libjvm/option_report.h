// What reading the options comes to, besides flags and VM-wide state.
#pragma once

#include "base/format.h"
#include "base/log.h"
#include "base/result.h"
#include "runtime/vm_flags.h"

namespace carafe {

struct OptionReport {
  template <typename... Args>
  Thrown fail(fmt::format_string<Args...> pattern, Args&&... arguments) {
    error = fmt::vformat(pattern, fmt::make_format_args(arguments...));
    return {};
  }

  std::optional<std::string> error;  // Names the first option that is wrong.
  std::vector<std::string> warnings;
  std::vector<FlagSetting> settings;
  LogOutputs logs{{.name = "stdout"}, {.name = "stderr"}};
  std::optional<std::string> answer;  // To an option that only asks for a text. The VM prints it, and exits.
};

}  // namespace carafe
