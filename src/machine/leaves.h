// Leaves: C++ functions that generated code of every tier calls in place of a method of the class library.
//
// A leaf takes the method's own arguments, has no frame that the VM knows of, and never reaches a safepoint. Where the
// method would throw, or the work is too much to do without a safepoint, the leaf changes nothing and declines, and
// the method runs after all.
#pragma once

#include <cstdint>
#include <string_view>

#include "machine/cpu_features.h"

namespace carafe {

enum class Leaf : uint8_t {
#define LEAF(function, ...) function,
#include "machine/leaves.def"
#undef LEAF
  none
};

// A leaf gives an int, a boolean, nothing or the bits of a floating-point number as an int64_t. This is then no result,
// but for one NaN. A leaf that gives an array declines with null.
inline constexpr int64_t declined = INT32_MIN - int64_t{1};

// The leaf of a function of doubles gives a double and never declines. It replaces its method even where the bits
// differ.
constexpr bool is_function_of_doubles(std::string_view descriptor) { return descriptor.starts_with("(D"); }

// For a method of the bootstrap loader. Gives `none` also if this processor cannot run the leaf.
Leaf find_leaf(std::string_view holder, std::string_view name, std::string_view descriptor);

}  // namespace carafe
