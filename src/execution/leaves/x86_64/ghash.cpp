// GCM's hash (SP 800-38D), computed as its mirror image POLYVAL (RFC 8452, appendix A): blocks are read as big-endian
// numbers, and the key is multiplied by x once. A product there carries a factor of x^-128, which makes the reduction
// two more multiplications.

#include <immintrin.h>

#include "execution/leaves/functions.h"
#include "execution/leaves/x86_64/vectors.h"

#pragma clang attribute push([[gnu::target("pclmul,sse4.2")]], apply_to = function)

namespace carafe::leaves {
namespace {

// The terms x^127 + x^126 + x^121 of the modulus, which also has x^128 and 1.
constexpr uint64_t high_terms = 0xc2ULL << 56;

__m128i swap_halves(__m128i value) { return __m128i{value[1], value[0]}; }

// A sum of products, not yet reduced.
class Products {
 public:
  Products& add(__m128i a, __m128i b) {
    low_ ^= _mm_clmulepi64_si128(a, b, 0x00);
    middle_ ^= _mm_clmulepi64_si128(a, b, 0x01) ^ _mm_clmulepi64_si128(a, b, 0x10);
    high_ ^= _mm_clmulepi64_si128(a, b, 0x11);
    return *this;
  }

  __m128i reduced() const { return high_ ^ cancel_low_half(middle_ ^ cancel_low_half(low_)); }

 private:
  // Adds the multiple of the modulus that clears 64 bits, and divides by x^64.
  static __m128i cancel_low_half(__m128i value) {
    return swap_halves(value) ^ _mm_clmulepi64_si128(value, _mm_cvtsi64_si128(high_terms), 0x00);
  }

  __m128i low_{};
  __m128i middle_{};
  __m128i high_{};
};

__m128i multiply(__m128i a, __m128i b) { return Products().add(a, b).reduced(); }

// Takes no branch on the key.
__m128i mirrored_key(const uint64_t* halves) {
  uint64_t overflow = -(halves[0] >> 63);
  return _mm_set_epi64x((halves[0] << 1 | halves[1] >> 63) ^ (overflow & high_terms), halves[1] << 1 | (overflow & 1));
}

// Lets `update` change the hash, which the JDK keeps with its high half first.
int64_t with_state(Longs state, Longs subkey, auto update) {
  auto* hash = slice<uint64_t>(state, 0, 2);
  const auto* key = slice<uint64_t>(subkey, 0, 2);
  if (!hash || !key) return declined;
  store(hash, swap_halves(update(swap_halves(load(hash)), mirrored_key(key))));
  return 0;
}

// With the key's powers, several blocks share a reduction.
__m128i absorb(__m128i hash, __m128i key, const uint8_t* next, int32_t blocks) {
  auto take = [&] { return reverse_bytes(load(std::exchange(next, next + vector_size))); };
  if (constexpr int wide = 8; blocks >= 2 * wide) {
    __m128i powers[wide + 1] = {{}, key};
    for (int i = 2; i <= wide; i++) powers[i] = multiply(powers[i / 2], powers[i - (i / 2)]);
    for (; blocks >= wide; blocks -= wide) {
      __m128i first = hash ^ take();
      Products products;
      for (int i = wide - 1; i > 0; i--) products.add(take(), powers[i]);
      hash = products.add(first, powers[wide]).reduced();
    }
  }
  for (; blocks > 0; blocks--) hash = multiply(hash ^ take(), key);
  return hash;
}

}  // namespace

int64_t ghash_blocks(Bytes data, int32_t start, int32_t blocks, Longs state, Longs subkey) {
  const auto* first = slice<uint8_t>(data, start, int64_t{blocks} * vector_size);
  if (!first) return declined;
  return with_state(state, subkey, [=](__m128i hash, __m128i key) { return absorb(hash, key, first, blocks); });
}

int64_t ghash_multiply(Longs state, Longs subkey) { return with_state(state, subkey, multiply); }

}  // namespace carafe::leaves

#pragma clang attribute pop
