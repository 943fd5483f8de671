// Base64 (RFC 4648), eight or sixteen groups at a time. A group is three bytes or four digits.

#include <immintrin.h>

#include <algorithm>
#include <array>

#include "execution/leaves/functions.h"

namespace carafe::leaves {
namespace {

struct Alphabet {
  constexpr Alphabet(char digit_62, char digit_63) {
    for (int i = 0; i < 26; i++) digits[i] = 'A' + i;
    for (int i = 0; i < 26; i++) digits[26 + i] = 'a' + i;
    for (int i = 0; i < 10; i++) digits[52 + i] = '0' + i;
    digits[62] = digit_62;
    digits[63] = digit_63;
    values.fill(-1);
    for (int i = 0; i < 64; i++) values[digits[i]] = i;
  }

  std::array<int8_t, 64> digits{};
  std::array<int8_t, 256> values{};  // Negative for what is no digit.
};

// By whether it is for URLs.
constexpr Alphabet alphabets[] = {{'+', '/'}, {'-', '_'}};

constexpr int64_t run = 8;
using Digits [[gnu::vector_size(4 * run)]] = int8_t;
using Groups [[gnu::vector_size(4 * run)]] = uint32_t;

// Reads four bytes more than it encodes.
[[gnu::target("avx2")]] void encode_run(const Alphabet& alphabet, const uint8_t* from, uint8_t* to) {
  __m256i bytes =
      _mm256_loadu2_m128i(reinterpret_cast<const __m128i_u*>(from + 12), reinterpret_cast<const __m128i_u*>(from));
  __m256i spread = _mm256_broadcastsi128_si256(_mm_setr_epi8(2, 1, 0, -1, 5, 4, 3, -1, 8, 7, 6, -1, 11, 10, 9, -1));
  Groups groups = _mm256_shuffle_epi8(bytes, spread);
  Digits values = (groups >> 18) | ((groups >> 4) & 0x3f00) | ((groups << 10) & 0x3f0000) | ((groups & 0x3f) << 24);
  Digits digits = values + 'A';
  digits += (values >= 26) & ('a' - 26 - 'A');
  digits += (values >= 52) & ('0' - 52 - ('a' - 26));
  digits = values == 62 ? alphabet.digits[62] : digits;
  digits = values == 63 ? alphabet.digits[63] : digits;
  std::memcpy(to, &digits, sizeof digits);
}

// Writes nothing unless all are digits.
[[gnu::target("avx2")]] bool decode_run(const Alphabet& alphabet, const uint8_t* from, uint8_t* to) {
  Digits digits;
  std::memcpy(&digits, from, sizeof digits);
  // What each digit's value is more than the digit, which is never zero.
  Digits offsets = ((digits >= 'A') & (digits <= 'Z') & -'A') | ((digits >= 'a') & (digits <= 'z') & (26 - 'a')) |
                   ((digits >= '0') & (digits <= '9') & (52 - '0'));
  for (int value : {62, 63}) {
    offsets |= (digits == alphabet.digits[value]) & static_cast<int8_t>(value - alphabet.digits[value]);
  }
  if (_mm256_movemask_epi8(offsets == 0) != 0) return false;
  __m256i pairs = _mm256_maddubs_epi16(digits + offsets, _mm256_set1_epi16(1 << 8 | 1 << 6));
  Digits groups = _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | 1 << 12));
  Digits bytes = __builtin_shufflevector(groups, groups, 2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, 18, 17, 16, 22, 21, 20,
                                         26, 25, 24, 30, 29, 28, -1, -1, -1, -1, -1, -1, -1, -1);
  std::memcpy(to, &bytes, 3 * run);
  return true;
}

constexpr int64_t wide_run = 16;
constexpr uint64_t wide_run_bytes = (uint64_t{1} << 3 * wide_run) - 1;

constexpr std::array<uint8_t, 64> make_order(auto source_of) {
  std::array<uint8_t, 64> order{};
  for (int i = 0; i < 64; i++) order[i] = source_of(i);
  return order;
}

// These two give how many groups they took, which are whole runs.
[[gnu::target("avx512bw,avx512vbmi")]] int64_t encode_wide(const Alphabet& alphabet, const uint8_t* from, uint8_t* to,
                                                           int64_t groups) {
  // Each group becomes a number, from which each digit is six bits.
  static constexpr auto spread = make_order([](int i) { return (3 * (i / 4)) + std::max(2 - (i % 4), 0); });
  static constexpr auto shifts = make_order([](int i) { return (32 * (i / 4 % 2)) + 18 - (6 * (i % 4)); });
  const __m512i digits = _mm512_loadu_si512(&alphabet.digits);
  int64_t done = 0;
  for (; done + wide_run <= groups; done += wide_run) {
    __m512i bytes = _mm512_maskz_loadu_epi8(wide_run_bytes, from + (3 * done));
    __m512i numbers = _mm512_permutexvar_epi8(_mm512_loadu_si512(&spread), bytes);
    __m512i values = _mm512_multishift_epi64_epi8(_mm512_loadu_si512(&shifts), numbers);
    _mm512_storeu_si512(to + (4 * done), _mm512_permutexvar_epi8(values, digits));
  }
  return done;
}

[[gnu::target("avx512bw,avx512vbmi")]] int64_t decode_wide(const Alphabet& alphabet, const uint8_t* from, uint8_t* to,
                                                           int64_t groups) {
  static constexpr auto gather = make_order([](int i) { return (4 * (i / 3)) + 2 - (i % 3); });
  const __m512i low_values = _mm512_loadu_si512(alphabet.values.data());
  const __m512i high_values = _mm512_loadu_si512(&alphabet.values[64]);
  int64_t done = 0;
  for (; done + wide_run <= groups; done += wide_run) {
    __m512i digits = _mm512_loadu_si512(from + (4 * done));
    __m512i values = _mm512_permutex2var_epi8(low_values, digits, high_values);
    if (_mm512_movepi8_mask(digits | values) != 0) break;
    __m512i pairs = _mm512_maddubs_epi16(values, _mm512_set1_epi16(1 << 8 | 1 << 6));
    __m512i numbers = _mm512_madd_epi16(pairs, _mm512_set1_epi32(1 << 16 | 1 << 12));
    __m512i bytes = _mm512_permutexvar_epi8(_mm512_loadu_si512(&gather), numbers);
    std::memcpy(to + (3 * done), &bytes, 3 * wide_run);
  }
  return done;
}

bool suits_wide_runs(int64_t groups) { return groups >= wide_run && has_cpu_feature(CpuFeature::avx512); }

}  // namespace

[[gnu::target("avx2")]] int64_t encode_base64(Ref<Object>, Bytes source, int32_t start, int32_t end, Bytes target,
                                              int32_t target_index, int32_t is_url) {
  int64_t groups = (int64_t{end} - start + 2) / 3;
  const auto* from = slice<uint8_t>(source, start, 3 * groups);
  auto* to = unbounded_slice<uint8_t>(target, target_index, 4 * groups);
  if (!from || !to || source == target) return declined;
  const Alphabet& alphabet = alphabets[is_url != 0];
  if (suits_wide_runs(groups)) {
    const int64_t done = encode_wide(alphabet, from, to, groups);
    groups -= done;
    from += 3 * done;
    to += 4 * done;
  }
  for (; groups >= run + 2; groups -= run, from += 3 * run, to += 4 * run) encode_run(alphabet, from, to);
  for (; groups > 0; groups--, from += 3) {
    uint32_t bits = from[0] << 16 | from[1] << 8 | from[2];
    for (int shift : {18, 12, 6, 0}) *to++ = alphabet.digits[(bits >> shift) & 0x3f];
  }
  return 0;
}

// Gives how many bytes it made. It may stop after any group, as its caller sees to the rest and then comes back.
[[gnu::target("avx2")]] int64_t decode_base64(Ref<Object>, Bytes source, int32_t start, int32_t end, Bytes target,
                                              int32_t target_index, int32_t is_url, int32_t /*is_mime*/) {
  if (!target) return declined;
  int64_t groups =
      std::min({(int64_t{end} - start) / 4, (int64_t{target->length()} - target_index) / 3, max_bytes / 4});
  const auto* from = slice<uint8_t>(source, start, 4 * groups);
  auto* const first = slice<uint8_t>(target, target_index, 3 * groups);
  if (!from || !first) return declined;
  const Alphabet& alphabet = alphabets[is_url != 0];
  const int64_t done = suits_wide_runs(groups) ? decode_wide(alphabet, from, first, groups) : 0;
  uint8_t* to = first + (3 * done);
  from += 4 * done;
  groups -= done;
  for (; groups >= run && decode_run(alphabet, from, to); groups -= run, from += 4 * run) to += 3 * run;
  for (; groups > 0; groups--) {
    int32_t bits = 0;
    for (int shift : {18, 12, 6, 0}) bits |= alphabet.values[*from++] << shift;
    if (bits < 0) break;
    for (int shift : {16, 8, 0}) *to++ = bits >> shift;
  }
  return to - first;
}

}  // namespace carafe::leaves
