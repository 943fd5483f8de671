// The modes of AES whose blocks are independent, four blocks to a vector.

#include <immintrin.h>

#include "execution/leaves/x86_64/aes_job.h"

#pragma clang attribute push([[gnu::target("vaes,avx512f,avx512bw")]], apply_to = function)

#include "execution/leaves/x86_64/aes_rounds.h"

namespace carafe::leaves::aes {
namespace {

// Moves the bytes within each block as `order` says.
__m512i shuffled(__m512i blocks, __m128i order) { return _mm512_shuffle_epi8(blocks, _mm512_broadcast_i32x4(order)); }

constexpr ByteVector in_order = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

struct FourBlocks {
  using Vector = __m512i;

  static Vector key(const char* words) { return shuffled(_mm512_broadcast_i32x4(load(words)), in_order ^ 3); }
  static Vector encrypt(Vector blocks, Vector key) { return _mm512_aesenc_epi128(blocks, key); }
  static Vector decrypt(Vector blocks, Vector key) { return _mm512_aesdec_epi128(blocks, key); }
  static Vector encrypt_last(Vector blocks, Vector key) { return _mm512_aesenclast_epi128(blocks, key); }
  static Vector decrypt_last(Vector blocks, Vector key) { return _mm512_aesdeclast_epi128(blocks, key); }
};
using Wide = Rounds<FourBlocks>;

}  // namespace

void wide_ecb(Job& job, Direction direction) {
  direction == Direction::encrypt ? Wide::run_ecb<Direction::encrypt>(job) : Wide::run_ecb<Direction::decrypt>(job);
}

void wide_cbc_decrypt(Job& job, __m128i& previous) {
  __m512i earlier = _mm512_broadcast_i32x4(previous);
  auto chain = [&](__m512i data, __m512i output) {
    output ^= _mm512_alignr_epi64(data, earlier, 6);
    earlier = data;
    return output;
  };
  Wide::run<Direction::decrypt>(job, [](__m512i data) { return data; }, chain);
  previous = _mm512_extracti32x4_epi32(earlier, 3);
}

void wide_ctr(Job& job, __uint128_t& counter) {
  const int32_t length = job.left;
  // The vectors count without a carry into their upper halves.
  if (static_cast<uint64_t>(counter) > UINT64_MAX - static_cast<uint64_t>(length)) return;
  __m512i counters =
      _mm512_add_epi64(_mm512_broadcast_i32x4(std::bit_cast<__m128i>(counter)), __m512i{0, 0, 1, 0, 2, 0, 3, 0});
  auto next_counters = [&](__m512i) {
    const __m512i blocks = shuffled(counters, in_order ^ 15);
    counters = _mm512_add_epi64(counters, __m512i{4, 0, 4, 0, 4, 0, 4, 0});
    return blocks;
  };
  Wide::run<Direction::encrypt>(job, next_counters, [](__m512i data, __m512i output) { return data ^ output; });
  counter += (length - job.left) / block_size;
}

}  // namespace carafe::leaves::aes

#pragma clang attribute pop
