// The leaves of machine/leaves.def, as the execution engines see them.
#pragma once

#include <optional>

#include "machine/leaves.h"
#include "object/class.h"

namespace carafe {

Leaf leaf_of(const Method& method);
const void* address_of(Leaf leaf);

// Whether the method's own code must never run, because its leaf may give other bits.
inline bool is_replaced(const Method& method) {
  return method.result_type == BasicType::double_ && is_function_of_doubles(method.descriptor()) &&
         leaf_of(method) != Leaf::none;
}

// For a method that is replaced. It has one argument or two.
double call_replacement(const Method& method, double first, double last);

}  // namespace carafe
