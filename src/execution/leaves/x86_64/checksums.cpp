// CRC32, CRC32C and Adler32.
//
// A CRC is the remainder of the message, as a polynomial over GF(2), by the generator. So 128 bits of a long message
// may be replaced by anything congruent to them and added further on, which carry-less multiplication by a power of x
// does. Bits are reflected throughout: the lowest is the highest power.

#include <immintrin.h>

#include <algorithm>
#include <array>

#include "execution/faults.h"
#include "execution/leaves/functions.h"
#include "execution/leaves/x86_64/vectors.h"

namespace carafe::leaves {
namespace {

using Message = std::span<const uint8_t>;

const void* take(Message& bytes, size_t size) { return std::exchange(bytes, bytes.subspan(size)).data(); }

constexpr uint32_t ieee = 0xedb88320;
constexpr uint32_t castagnoli = 0x82f63b78;

constexpr uint32_t times_power_of_x(uint32_t generator, uint32_t remainder, int power) {
  for (; power > 0; power--) remainder = (remainder >> 1) ^ ((remainder & 1) * generator);
  return remainder;
}

// What a byte leaves when so many others follow it.
constexpr auto ieee_tables = [] {
  std::array<std::array<uint32_t, 256>, 4> tables{};
  for (int followers = 0; followers < 4; followers++) {
    for (uint32_t byte = 0; byte < 256; byte++)
      tables[followers][byte] = times_power_of_x(ieee, byte, 8 * (followers + 1));
  }
  return tables;
}();

uint32_t divide_byte_by_ieee(uint32_t remainder, uint8_t byte) {
  return ieee_tables[0][(remainder ^ byte) & 0xff] ^ (remainder >> 8);
}

template <uint32_t generator>
[[gnu::target("sse4.2")]] uint32_t divide_short(uint32_t remainder, Message bytes) {
  if constexpr (generator == castagnoli) {
    while (bytes.size() >= 8) remainder = _mm_crc32_u64(remainder, load_unaligned<uint64_t>(take(bytes, 8)));
    for (uint8_t byte : bytes) remainder = _mm_crc32_u8(remainder, byte);
  } else {
    while (bytes.size() >= 4) {
      uint32_t word = std::exchange(remainder, 0) ^ load_unaligned<uint32_t>(take(bytes, 4));
      for (int i = 0; i < 4; i++) remainder ^= ieee_tables[3 - i][(word >> (8 * i)) & 0xff];
    }
    for (uint8_t byte : bytes) remainder = divide_byte_by_ieee(remainder, byte);
  }
  return remainder;
}

// What to multiply the halves of a lane by, so that it counts as standing `distance` bytes later. A reflected product
// of 64 by 32 bits brings 33 powers of its own.
template <uint32_t generator, int distance>
constexpr __m128i factors = {times_power_of_x(generator, 1U << 31, (8 * distance) + 64 - 33),
                             times_power_of_x(generator, 1U << 31, (8 * distance) - 33)};

[[gnu::target("pclmul")]] __m128i fold(__m128i lane, __m128i by, __m128i onto) {
  return _mm_clmulepi64_si128(lane, by, 0x00) ^ _mm_clmulepi64_si128(lane, by, 0x11) ^ onto;
}

[[gnu::target("avx512f,vpclmulqdq")]] __m512i fold(__m512i lanes, __m128i by, __m512i onto) {
  __m512i all = _mm512_broadcast_i32x4(by);
  return _mm512_clmulepi64_epi128(lanes, all, 0x00) ^ _mm512_clmulepi64_epi128(lanes, all, 0x11) ^ onto;
}

using Lanes = __m128i[4];
constexpr size_t wide_step = 4 * sizeof(Lanes);

// Takes what it uses off `bytes`.
template <uint32_t generator>
[[gnu::target("avx512f,vpclmulqdq")]] void fold_wide(Lanes& lanes, Message& bytes) {
  __m512i rows[4] = {_mm512_loadu_si512(lanes)};
  for (size_t i = 1; i < 4; i++) rows[i] = _mm512_loadu_si512(take(bytes, sizeof lanes));
  while (bytes.size() >= wide_step) {
    for (__m512i& row : rows)
      row = fold(row, factors<generator, wide_step>, _mm512_loadu_si512(take(bytes, sizeof row)));
  }
  for (size_t i = 1; i < 4; i++) rows[0] = fold(rows[0], factors<generator, sizeof lanes>, rows[i]);
  _mm512_storeu_si512(lanes, rows[0]);
}

template <uint32_t generator>
[[gnu::target("pclmul,sse4.2")]] uint32_t divide(uint32_t remainder, Message bytes) {
  if (bytes.size() < sizeof(Lanes)) return divide_short<generator>(remainder, bytes);
  Lanes lanes;
  for (__m128i& lane : lanes) lane = load(take(bytes, vector_size));
  lanes[0] ^= _mm_cvtsi32_si128(static_cast<int>(remainder));
  if (bytes.size() >= wide_step && has_cpu_feature(CpuFeature::wide_clmul)) fold_wide<generator>(lanes, bytes);
  while (bytes.size() >= sizeof lanes) {
    for (__m128i& lane : lanes) lane = fold(lane, factors<generator, sizeof lanes>, load(take(bytes, vector_size)));
  }
  constexpr __m128i by_one = factors<generator, vector_size>;
  __m128i rest = lanes[0];
  for (size_t i = 1; i < 4; i++) rest = fold(rest, by_one, lanes[i]);
  while (bytes.size() >= vector_size) rest = fold(rest, by_one, load(take(bytes, vector_size)));
  return divide_short<generator>(divide_short<generator>(0, std::bit_cast<std::array<uint8_t, vector_size>>(rest)),
                                 bytes);
}

uint32_t crc32(uint32_t crc, Message bytes) { return ~divide<ieee>(~crc, bytes); }

// RFC 1950: the sum of the bytes, and the sum of that sum's values after each byte.
[[gnu::target("avx2")]] uint32_t adler32(uint32_t checksum, Message bytes) {
  using Sums [[gnu::vector_size(32)]] = uint32_t;
  constexpr uint32_t modulus = 65521;
  constexpr size_t most_rows = 256;  // No sum of all lanes overflows.
  const __m256i weights = _mm256_set_epi8(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22,
                                          23, 24, 25, 26, 27, 28, 29, 30, 31, 32);
  uint64_t low = checksum & 0xffff;
  uint64_t high = checksum >> 16;
  while (size_t rows = std::min(bytes.size() / sizeof(Sums), most_rows)) {
    high += low * rows * sizeof(Sums);
    Sums plain{};
    Sums earlier_rows{};
    Sums within_rows{};
    for (; rows > 0; rows--) {
      __m256i row = _mm256_loadu_si256(static_cast<const __m256i_u*>(take(bytes, sizeof row)));
      earlier_rows += plain;
      plain += Sums(_mm256_sad_epu8(row, __m256i{}));
      within_rows += Sums(_mm256_madd_epi16(_mm256_maddubs_epi16(row, weights), _mm256_set1_epi16(1)));
    }
    low = (low + __builtin_reduce_add(plain)) % modulus;
    high = (high + (sizeof(Sums) * __builtin_reduce_add(earlier_rows)) + __builtin_reduce_add(within_rows)) % modulus;
  }
  for (uint8_t byte : bytes) high += low += byte;
  return (high % modulus) << 16 | (low % modulus);
}

template <auto update>
int64_t of_array(int32_t checksum, Bytes bytes, int64_t start, int64_t length) {
  const auto* first = slice<uint8_t>(bytes, start, length);
  return first ? static_cast<int32_t>(update(checksum, Message(first, length))) : declined;
}

// If the memory faults, that is the Java method's to report.
template <auto update>
int64_t of_memory(int32_t checksum, int64_t address, int64_t length) {
  if (length < 0 || length > max_bytes) return declined;
  Message bytes(reinterpret_cast<const uint8_t*>(address), length);
  return try_access(*Thread::current(), [&] { checksum = update(checksum, bytes); }) ? checksum : declined;
}

}  // namespace

int64_t crc32_of_byte(int32_t crc, int32_t byte) { return static_cast<int32_t>(~divide_byte_by_ieee(~crc, byte)); }

int64_t crc32_of_array(int32_t crc, Bytes bytes, int32_t start, int32_t length) {
  return of_array<crc32>(crc, bytes, start, length);
}

int64_t crc32_of_memory(int32_t crc, int64_t address, int32_t start, int32_t length) {
  return of_memory<crc32>(crc, address + start, length);
}

int64_t crc32c_of_array(int32_t remainder, Bytes bytes, int32_t start, int32_t end) {
  return of_array<divide<castagnoli>>(remainder, bytes, start, int64_t{end} - start);
}

int64_t crc32c_of_memory(int32_t remainder, int64_t address, int32_t start, int32_t end) {
  return of_memory<divide<castagnoli>>(remainder, address + start, int64_t{end} - start);
}

int64_t adler32_of_array(int32_t checksum, Bytes bytes, int32_t start, int32_t length) {
  return of_array<adler32>(checksum, bytes, start, length);
}

int64_t adler32_of_memory(int32_t checksum, int64_t address, int32_t start, int32_t length) {
  return of_memory<adler32>(checksum, address + start, length);
}

}  // namespace carafe::leaves
