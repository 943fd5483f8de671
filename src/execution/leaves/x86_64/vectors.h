// Moving 16 bytes at any alignment.
#pragma once

#include <emmintrin.h>

#include "base/bits.h"

namespace carafe::leaves {

inline constexpr int vector_size = sizeof(__m128i);

inline __m128i load(const void* address) { return load_unaligned<__m128i>(address); }
inline void store(void* address, __m128i value) { store_unaligned(address, value); }

using ByteVector [[gnu::vector_size(vector_size)]] = uint8_t;

// The bytes as one big-endian number.
inline __m128i reverse_bytes(__m128i value) {
  auto bytes = std::bit_cast<ByteVector>(value);
  return __builtin_shufflevector(bytes, bytes, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
}

// The bytes as four big-endian words.
inline __m128i reverse_bytes_of_words(__m128i value) {
  auto bytes = std::bit_cast<ByteVector>(value);
  return __builtin_shufflevector(bytes, bytes, 3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12);
}

}  // namespace carafe::leaves
