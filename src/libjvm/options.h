// The options that the launcher or an embedding program passes, turned into flags and VM-wide state.
#pragma once

#include "libjvm/option_report.h"
#include "libjvm/option_sources.h"
#include "runtime/vm.h"

namespace carafe {

// A later option overrides an earlier one, except that those of an -XX:Flags file come first.
OptionReport apply_options(std::span<const Option> options, bool ignores_unknown, Flags& flags, Vm& vm);

}  // namespace carafe
