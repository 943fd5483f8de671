// The -XX options, which set the rows of base/flags.def.
#pragma once

#include <optional>
#include <string_view>

#include "base/flags.h"

namespace carafe {

enum class FlagOutcome : uint8_t { set, meaningless, unknown, needs_sign, takes_no_sign, bad_value };

// "+Name", "-Name" and "Name=value" each give "Name".
std::string_view flag_name_of(std::string_view setting);
// `setting` is what follows "-XX:". A flag that only HotSpot has is checked in the same way, and is `meaningless`.
FlagOutcome apply_flag(Flags& flags, std::string_view setting);

// A decimal or 0x number, which k, m, g or t may follow.
std::optional<uint64_t> parse_size(std::string_view text);

// In the layout of HotSpot's -XX:+PrintFlagsFinal.
std::string describe_flags();
// As options: the flags that were given, the heap's sizes, and those that name the collector and the references' width.
std::string describe_chosen_flags();

}  // namespace carafe
