// The tables of local variables that compilers leave for debuggers.
#pragma once

#include <optional>
#include <vector>

#include "object/class.h"

namespace carafe::jvmti {

struct LocalVariable {
  uint16_t start;
  uint16_t length;
  std::string_view name;
  std::string_view descriptor;
  uint16_t slot;
};

// Null if the method has no such table.
std::optional<std::vector<LocalVariable>> local_variables_of(const Method& method,
                                                             std::string_view attribute = "LocalVariableTable");

}  // namespace carafe::jvmti
