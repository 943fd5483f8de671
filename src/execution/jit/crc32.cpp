// The checksum is the remainder of the message, as a polynomial over GF(2), by the generator. So 128 bits of a long
// message may be replaced by anything congruent to them and added further on, which carry-less multiplication by a
// power of x does. Bits are reflected throughout: the lowest is the highest power.

#include "execution/jit/crc32.h"

#include <nmmintrin.h>
#include <wmmintrin.h>

#include <array>
#include <utility>

#include "base/bits.h"

namespace carafe::jit {
namespace {

constexpr uint32_t generator = 0xedb88320;

constexpr uint32_t times_power_of_x(uint32_t remainder, int power) {
  for (; power > 0; power--) remainder = (remainder >> 1) ^ ((remainder & 1) * generator);
  return remainder;
}

constexpr auto byte_table = [] {
  std::array<uint32_t, 256> table{};
  for (uint32_t byte = 0; byte < table.size(); byte++) table[byte] = times_power_of_x(byte, 8);
  return table;
}();

uint32_t divide(uint32_t remainder, std::span<const uint8_t> bytes) {
  for (uint8_t byte : bytes) remainder = byte_table[(remainder ^ byte) & 0xff] ^ (remainder >> 8);
  return remainder;
}

// What to multiply half a lane by so that it counts as x^power times itself. A reflected product of 64 by 32 bits
// brings 33 powers of its own.
constexpr int64_t factor(int power) { return times_power_of_x(uint32_t{1} << 31, power - 33); }

template <int distance_in_bits>
[[gnu::target("pclmul")]] __m128i fold(__m128i lane, __m128i onto) {
  constexpr int64_t for_first_half = factor(distance_in_bits + 64);
  constexpr int64_t for_second_half = factor(distance_in_bits);
  __m128i factors = _mm_set_epi64x(for_second_half, for_first_half);
  return _mm_clmulepi64_si128(lane, factors, 0x00) ^ _mm_clmulepi64_si128(lane, factors, 0x11) ^ onto;
}

constexpr size_t lane_size = sizeof(__m128i);
constexpr size_t lane_count = 4;

// Takes what it uses off `bytes`.
[[gnu::target("pclmul")]] uint32_t divide_long(uint32_t remainder, std::span<const uint8_t>& bytes) {
  auto take = [&] { return load_unaligned<__m128i>(std::exchange(bytes, bytes.subspan(lane_size)).data()); };
  __m128i lanes[lane_count] = {take() ^ _mm_cvtsi32_si128(static_cast<int>(remainder)), take(), take(), take()};
  while (bytes.size() >= sizeof lanes) {
    for (__m128i& lane : lanes) lane = fold<8 * sizeof lanes>(lane, take());
  }
  __m128i rest = lanes[0];
  for (size_t i = 1; i < lane_count; i++) rest = fold<8 * lane_size>(rest, lanes[i]);
  while (bytes.size() >= lane_size) rest = fold<8 * lane_size>(rest, take());
  return divide(0, std::bit_cast<std::array<uint8_t, lane_size>>(rest));
}

}  // namespace

uint32_t update_crc32(uint32_t crc, std::span<const uint8_t> bytes) {
  uint32_t remainder = ~crc;
  if (bytes.size() >= lane_count * lane_size && __builtin_cpu_supports("pclmul"))
    remainder = divide_long(remainder, bytes);
  return ~divide(remainder, bytes);
}

bool can_divide_crc32c() { return __builtin_cpu_supports("sse4.2"); }

[[gnu::target("sse4.2")]] uint32_t divide_crc32c(uint32_t remainder, std::span<const uint8_t> bytes) {
  for (; bytes.size() >= sizeof(uint64_t); bytes = bytes.subspan(sizeof(uint64_t))) {
    remainder = _mm_crc32_u64(remainder, load_unaligned<uint64_t>(bytes.data()));
  }
  for (uint8_t byte : bytes) remainder = _mm_crc32_u8(remainder, byte);
  return remainder;
}

}  // namespace carafe::jit
