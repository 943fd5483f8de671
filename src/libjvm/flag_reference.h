// The flags as people read of them, and which of those without effect are worth a warning.
#pragma once

#include <string>
#include <string_view>

namespace carafe {

// Of a flag that has no effect: why whoever gives it that value should hear of it. Empty if it only tunes HotSpot.
std::string reason_to_warn(std::string_view name, std::string_view value);

// docs/flags.md
std::string flag_reference_page();
// In the layout of HotSpot's -XX:+PrintFlagsRanges.
std::string describe_flag_ranges();

}  // namespace carafe
