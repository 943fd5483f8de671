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
  Products() = default;
  Products(__m128i low, __m128i middle, __m128i high) : low_(low), middle_(middle), high_(high) {}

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

// The highest first.
template <int count>
void find_powers(__m128i (&powers)[count], __m128i key) {
  powers[count - 1] = key;
  for (int i = 2; i <= count; i++) powers[count - i] = multiply(powers[count - (i / 2)], powers[count - i + (i / 2)]);
}

[[gnu::target("avx512f")]] __m128i sum_of_lanes(__m512i lanes) {
  const __m256i halves = _mm512_castsi512_si256(lanes) ^ _mm512_extracti64x4_epi64(lanes, 1);
  return _mm256_castsi256_si128(halves) ^ _mm256_extracti128_si256(halves, 1);
}

constexpr int wide_step = 32;

// Four blocks to a vector. Takes whole steps.
[[gnu::target("avx512f,avx512bw,vpclmulqdq,pclmul")]] __m128i absorb_wide(__m128i hash, __m128i key,
                                                                          const uint8_t*& data, int32_t& blocks) {
  const __m512i reversed = _mm512_broadcast_i32x4(_mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
  __m128i powers[wide_step];
  find_powers(powers, key);
  for (; blocks >= wide_step; blocks -= wide_step, data += sizeof powers) {
    __m512i low{};
    __m512i middle{};
    __m512i high{};
#pragma unroll
    for (int i = wide_step - 4; i >= 0; i -= 4) {
      __m512i four = _mm512_shuffle_epi8(_mm512_loadu_si512(data + (i * vector_size)), reversed);
      if (i == 0) four ^= _mm512_zextsi128_si512(hash);
      const __m512i factors = _mm512_loadu_si512(powers + i);
      low ^= _mm512_clmulepi64_epi128(four, factors, 0x00);
      middle ^= _mm512_clmulepi64_epi128(four, factors, 0x01) ^ _mm512_clmulepi64_epi128(four, factors, 0x10);
      high ^= _mm512_clmulepi64_epi128(four, factors, 0x11);
    }
    hash = Products(sum_of_lanes(low), sum_of_lanes(middle), sum_of_lanes(high)).reduced();
  }
  return hash;
}

// With the key's powers, several blocks share a reduction.
__m128i absorb(__m128i hash, __m128i key, const uint8_t* next, int32_t blocks) {
  if (blocks >= 2 * wide_step && has_cpu_feature(CpuFeature::wide_clmul)) hash = absorb_wide(hash, key, next, blocks);
  auto take = [&] { return reverse_bytes(load(std::exchange(next, next + vector_size))); };
  if (constexpr int wide = 8; blocks >= 2 * wide) {
    __m128i powers[wide];
    find_powers(powers, key);
    for (; blocks >= wide; blocks -= wide) {
      __m128i first = hash ^ take();
      Products products;
      for (int i = 1; i < wide; i++) products.add(take(), powers[i]);
      hash = products.add(first, powers[0]).reduced();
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
