// The names of HotSpot's -XX flags, so that a script written for it starts Carafe and a misspelling is still caught.
// A row of base/flags.def with the same name takes a flag's place; the others have no effect.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/function_ref.h"

namespace carafe {

enum class FlagKind : uint8_t { switch_, number, real, text };

struct HotSpotFlag {
  std::string_view name;
  FlagKind kind;
  bool is_product;  // And neither diagnostic nor experimental.
};

std::optional<HotSpotFlag> find_hotspot_flag(std::string_view name);
void for_each_hotspot_flag(FunctionRef<void(const HotSpotFlag&)> visit);

}  // namespace carafe
