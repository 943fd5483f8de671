// A struct that was copied from the stack has stale bytes in its padding. They would differ from one image to the next,
// and with the small member before them they can look like a pointer.
#pragma once

#include <algorithm>
#include <type_traits>

namespace carafe {

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc++26-extensions"

template <typename T>
void clear_padding(T& value) {
  if constexpr (std::is_class_v<T> && std::is_aggregate_v<T>) {
    auto* cleared = reinterpret_cast<char*>(&value);
    auto clear_before = [&](auto& member) {
      std::fill(cleared, reinterpret_cast<char*>(&member), 0);
      clear_padding(member);
      cleared = reinterpret_cast<char*>(&member + 1);
    };
    auto& [... members] = value;
    (clear_before(members), ...);
    std::fill(cleared, reinterpret_cast<char*>(&value + 1), 0);
  }
}

#pragma clang diagnostic pop

}  // namespace carafe
