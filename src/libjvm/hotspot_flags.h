// The names of HotSpot's -XX flags, so that a script written for it starts Carafe and a misspelling is still caught.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace carafe {

enum class FlagKind : uint8_t { switch_, number, text };

std::optional<FlagKind> kind_of_hotspot_flag(std::string_view name);

}  // namespace carafe
