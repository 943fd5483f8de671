// The C++ type of a leaf, derived from its method's descriptor. A function that is defined with another does not link.
#pragma once

#include <utility>

#include "object/object.h"

namespace carafe::leaves {

// A letter for the receiver, each parameter and the result, as in a descriptor. An array's is in lower case.
template <size_t size>
struct Letters {
  constexpr Letters(const char (&descriptor)[size]) {
    const char* next = descriptor;
    if (*next != '(') letters[count++] = 'L';
    while (*next != '(') next++;
    for (; *next; next++) {
      if (*next == '(' || *next == ')') continue;
      letters[count++] = *next == '[' ? *++next - 'A' + 'a' : *next;
      if (*next != 'L') continue;
      while (*next != ';') next++;
    }
  }

  char letters[size]{};
  size_t count = 0;
};

template <char letter>
auto parameter_for() {
  if constexpr (letter == 'L') return Ref<Object>();
  if constexpr (letter == 'Z' || letter == 'B' || letter == 'C' || letter == 'S' || letter == 'I') return int32_t();
  if constexpr (letter == 'J') return int64_t();
  if constexpr (letter == 'F') return float();
  if constexpr (letter == 'D') return double();
  if constexpr (letter == 'z') return Ref<BooleanArray>();
  if constexpr (letter == 'b') return Ref<ByteArray>();
  if constexpr (letter == 'c') return Ref<CharArray>();
  if constexpr (letter == 's') return Ref<ShortArray>();
  if constexpr (letter == 'i') return Ref<IntArray>();
  if constexpr (letter == 'j') return Ref<LongArray>();
  if constexpr (letter == 'f') return Ref<FloatArray>();
  if constexpr (letter == 'd') return Ref<DoubleArray>();
}

template <char letter, char first_parameter>
  requires(letter != 'J' && letter != 'L')  // These would have no way to decline.
using ResultFor = decltype(parameter_for<(first_parameter == 'D' || letter >= 'a' ? letter : 'J')>());

template <Letters all, size_t... positions>
auto pointer_for(std::index_sequence<positions...>)
    -> ResultFor<all.letters[all.count - 1], all.letters[0]> (*)(decltype(parameter_for<all.letters[positions]>())...);

template <Letters all>
using Signature = std::remove_pointer_t<decltype(pointer_for<all>(std::make_index_sequence<all.count - 1>()))>;

}  // namespace carafe::leaves
