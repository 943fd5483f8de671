// The flags as tools and the management beans see them.
#pragma once

#include <string_view>

#include "base/flags.h"

namespace carafe {

// Calls `visit` with the name and the member of each row of base/flags.def.
template <typename Visit>
void for_each_flag(auto& flags, Visit visit) {
#define FLAG(member, name, type, initial, help) visit(name, flags.member);
#include "base/flags.def"
#undef FLAG
}

struct FlagValue {
  std::string_view name;
  std::string_view type;  // HotSpot's word: "bool", "intx", "size_t", "double", "ccstr" or "ccstrlist".
  std::string value;
  bool is_given;  // By an option.
};

// Sorted by name. Beside the real flags, has those of HotSpot's that programs read to learn how objects are laid out
// and collected, with the values that are true of Carafe.
std::vector<FlagValue> flag_values();

}  // namespace carafe
