// The content of a local variable or an operand slot.
#pragma once

#include "object/reference.h"

namespace carafe {

// An int or a float is in the low half, and the high half means nothing. A long or a double takes two slots and is
// wholly in the second.
class Value {
 public:
  Value() = default;
  template <typename T>
    requires std::is_integral_v<T>
  constexpr Value(T value) : bits_(static_cast<uint64_t>(value)) {}
  constexpr Value(float value) : bits_(std::bit_cast<uint32_t>(value)) {}
  constexpr Value(double value) : bits_(std::bit_cast<uint64_t>(value)) {}
  template <typename T>
  constexpr Value(Ref<T> value) : bits_(value.bits()) {}
  constexpr Value(std::nullptr_t) : bits_(0) {}

  template <typename T>
  constexpr T as() const {
    if constexpr (is_ref<T>) {
      return T::from_bits(bits_);
    } else if constexpr (std::is_same_v<T, float>) {
      return std::bit_cast<float>(static_cast<uint32_t>(bits_));
    } else if constexpr (std::is_same_v<T, double>) {
      return std::bit_cast<double>(bits_);
    } else if constexpr (std::is_same_v<T, bool>) {
      return static_cast<uint8_t>(bits_) != 0;
    } else {
      return static_cast<T>(bits_);
    }
  }

 private:
  uint64_t bits_;
};

}  // namespace carafe
