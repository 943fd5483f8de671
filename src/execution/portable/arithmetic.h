// The instructions that only compute, by what the bytecode table says of their names and types.
#pragma once

#include <cmath>
#include <limits>

#include "classfile/bytecodes.h"
#include "object/reference.h"

namespace carafe::portable {

template <char letter>
constexpr auto zero_of() {
  if constexpr (letter == 'I' || letter == 'i')
    return int32_t{};
  else if constexpr (letter == 'J' || letter == 'l')
    return int64_t{};
  else if constexpr (letter == 'F' || letter == 'f')
    return float{};
  else if constexpr (letter == 'D' || letter == 'd')
    return double{};
  else if constexpr (letter == 'b')
    return int8_t{};
  else if constexpr (letter == 'c')
    return uint16_t{};
  else if constexpr (letter == 's')
    return int16_t{};
  else
    return Ref<Object>{};
}

// The C++ type for a letter of the table's `pops` and `pushes`, or of an instruction's name.
template <char letter>
using TypeOf = decltype(zero_of<letter>());

template <typename To, typename From>
To convert(From value) {
  if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    if (std::isnan(value)) return 0;
    if (value >= static_cast<From>(std::numeric_limits<To>::max())) return std::numeric_limits<To>::max();
    if (value <= static_cast<From>(std::numeric_limits<To>::min())) return std::numeric_limits<To>::min();
  }
  return static_cast<To>(value);
}

// Integers wrap around, which in C++ only unsigned ones do.
template <typename T>
auto wrapping(T value) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<std::make_unsigned_t<T>>(value);
  } else {
    return value;
  }
}

template <Bytecode code, typename T>
auto compute(T value) {
  constexpr std::string_view name = facts_of(code).name;
  if constexpr (name.ends_with("neg")) {
    return static_cast<T>(-wrapping(value));
  } else {
    return convert<TypeOf<name[2]>>(value);
  }
}

// An integer divisor is not zero.
template <Bytecode code, typename T, typename U>
auto compute(T a, U b) {
  constexpr std::string_view operation = facts_of(code).name.substr(1);
  constexpr int shift_mask = (8 * sizeof(T)) - 1;
  if constexpr (operation == "add")
    return static_cast<T>(wrapping(a) + wrapping(b));
  else if constexpr (operation == "sub")
    return static_cast<T>(wrapping(a) - wrapping(b));
  else if constexpr (operation == "mul")
    return static_cast<T>(wrapping(a) * wrapping(b));
  else if constexpr (operation == "div")
    return std::is_integral_v<T> && b == -1 ? static_cast<T>(-wrapping(a)) : a / b;
  else if constexpr (operation == "rem" && std::is_integral_v<T>)
    return b == -1 ? 0 : a % b;
  else if constexpr (operation == "rem")
    return std::fmod(a, b);
  else if constexpr (operation == "shl")
    return static_cast<T>(wrapping(a) << (b & shift_mask));
  else if constexpr (operation == "shr")
    return a >> (b & shift_mask);
  else if constexpr (operation == "ushr")
    return static_cast<T>(wrapping(a) >> (b & shift_mask));
  else if constexpr (operation == "and")
    return a & b;
  else if constexpr (operation == "or")
    return a | b;
  else if constexpr (operation == "xor")
    return a ^ b;
  else if constexpr (operation == "cmpg")
    return a < b ? -1 : int32_t{a != b};
  else
    return a > b ? 1 : -int32_t{a != b};
}

// For the conditional branches; `b` is zero or null for those with one operand.
template <Bytecode code, typename T>
bool holds(T a, T b) {
  constexpr std::string_view name = facts_of(code).name;
  if constexpr (name.ends_with("ne") || name.ends_with("nonnull"))
    return a != b;
  else if constexpr (name.ends_with("lt"))
    return a < b;
  else if constexpr (name.ends_with("ge"))
    return a >= b;
  else if constexpr (name.ends_with("gt"))
    return a > b;
  else if constexpr (name.ends_with("le"))
    return a <= b;
  else
    return a == b;
}

}  // namespace carafe::portable
