// What adapters, linkers and native wrappers need to know of a method, and so what lets methods share them.
#pragma once

#include <string>

#include "object/class.h"

namespace carafe {

enum class Convention : uint8_t { interpreted, compiled };

struct CallShape {
  explicit CallShape(const Method& method);

  // Gives each argument's type, and the operand slot that has its value, counted from the first argument's.
  template <typename Visit>
  void for_each_argument(Visit&& visit) const {
    int slot = -1;
    for (char letter : arguments) {
      BasicType type = basic_type_of(letter);
      visit(type, slot += slots_of(type));
    }
  }

  std::string arguments;  // One of I, J, F, D and L for each, the receiver included.
  int slots;
  BasicType result;
  bool is_static;
  bool is_synchronized;
};

}  // namespace carafe
