// The text of an -XX option, which sets a row of base/flags.def. A `setting` is what follows "-XX:".
#pragma once

#include <optional>
#include <string_view>

#include "base/flags.h"

namespace carafe {

// Calls `visit` with the name, the member and the help of each row of base/flags.def.
template <typename Visit>
void for_each_flag(auto& flags, Visit visit) {
#define FLAG(member, name, type, initial, help) visit(name, flags.member, help);
#include "base/flags.def"
#undef FLAG
}

enum class FlagOutcome : uint8_t { set, has_no_effect, unknown, needs_sign, takes_no_sign, bad_value, out_of_range };

// "+Name", "-Name" and "Name=value" each give "Name", and "true", "false" or "value".
std::string_view flag_name_of(std::string_view setting);
std::string_view flag_value_of(std::string_view setting);

// A flag that only HotSpot has is checked in the same way, and has no effect.
FlagOutcome apply_flag(Flags& flags, std::string_view setting);
// Says why the setting was refused, and names the nearest right one.
std::string explain_refusal(std::string_view setting, FlagOutcome outcome);

struct FlagRange {
  int64_t least;
  int64_t most;
};

// Of a flag that takes a number other than a size.
FlagRange range_of(std::string_view name);

// A decimal or 0x number, which k, m, g or t may follow.
std::optional<uint64_t> parse_size(std::string_view text);
// The right way to write a size such as "2GB" or "1.5g". Empty if it is beyond guessing.
std::string respell_size(std::string_view text);

}  // namespace carafe
