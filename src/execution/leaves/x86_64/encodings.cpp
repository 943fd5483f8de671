// Text between one byte a character and two. The last run of a loop overlaps the one before it, so only a text that is
// shorter than a run goes character by character.

#include <algorithm>

#include "execution/leaves/functions.h"
#include "execution/leaves/x86_64/vectors.h"
#include "runtime/release.h"

namespace carafe::leaves {
namespace {

constexpr int64_t run = vector_size / sizeof(char16_t);

int64_t inflate(const uint8_t* from, char16_t* to, int64_t length) {
  if (!from || !to) return declined;
  auto widen = [=](int64_t at) { store(to + at, _mm_unpacklo_epi8(_mm_loadu_si64(from + at), __m128i{})); };
  if (length < run) {
#pragma clang loop vectorize(disable)
    for (int64_t at = 0; at < length; at++) to[at] = from[at];
    return 0;
  }
  int64_t done = 0;
  for (; length - done >= 2 * run; done += 2 * run) {
    __m128i bytes = load(from + done);
    store(to + done, _mm_unpacklo_epi8(bytes, __m128i{}));
    store(to + done + run, _mm_unpackhi_epi8(bytes, __m128i{}));
  }
  widen(std::min(done, length - run));
  widen(length - run);
  return 0;
}

// Copies two runs, which may overlap, unless they have a character that is not below `limit`.
template <char16_t limit>
bool narrow_runs(const char16_t* from, uint8_t* to, int64_t first, int64_t second) {
  __m128i low = load(from + first);
  __m128i high = load(from + second);
  __m128i excess = (low | high) & _mm_set1_epi16(-limit);
  if (_mm_movemask_epi8(_mm_cmpeq_epi16(excess, __m128i{})) != 0xffff) return false;
  __m128i packed = _mm_packus_epi16(low, high);
  store_unaligned(to + first, packed[0]);
  store_unaligned(to + second, packed[1]);
  return true;
}

// Copies up to the first character that is not below `limit`, a power of two, and gives how many that were.
template <char16_t limit>
int64_t narrow(auto source, int32_t source_index, Bytes target, int32_t target_index, int64_t length) {
  const auto* from = slice<char16_t>(source, source_index, length);
  auto* to = slice<uint8_t>(target, target_index, length);
  if (!from || !to) return declined;
  int64_t done = 0;
  while (length - done > 2 * run && narrow_runs<limit>(from, to, done, done + run)) done += 2 * run;
  bool is_at_end = length >= run && length - done <= 2 * run;
  if (is_at_end && narrow_runs<limit>(from, to, std::min(done, length - run), length - run)) return length;
  for (; done < length && from[done] < limit; done++) to[done] = from[done];
  return done;
}

int64_t all_or_nothing(int64_t done, int32_t length) {
  return done == length || done == declined || jdk_has(Change::compress_counts) ? done : 0;
}

}  // namespace

int64_t has_negatives(Bytes bytes, int32_t start, int32_t length) {
  const auto* first = slice<uint8_t>(bytes, start, length);
  if (!first) return declined;
  if (length < vector_size) return std::any_of(first, first + length, [](uint8_t byte) { return byte >= 0x80; });
  __m128i all_bits = load(first + length - vector_size);
#pragma clang loop unroll_count(4)
  for (int64_t at = 0; at + vector_size < length; at += vector_size) all_bits |= load(first + at);
  return _mm_movemask_epi8(all_bits) != 0;
}

int64_t count_positives(Bytes bytes, int32_t start, int32_t length) {
  const auto* first = slice<uint8_t>(bytes, start, length);
  if (!first) return declined;
  if (length < vector_size)
    return std::find_if(first, first + length, [](uint8_t byte) { return byte >= 0x80; }) - first;
  for (int64_t next = 0; next < length; next += vector_size) {
    int64_t at = std::min<int64_t>(next, length - vector_size);
    if (unsigned signs = _mm_movemask_epi8(load(first + at))) return at + std::countr_zero(signs);
  }
  return length;
}

int64_t inflate_to_chars(Bytes from, int32_t from_index, Chars to, int32_t to_index, int32_t length) {
  return inflate(slice<uint8_t>(from, from_index, length), slice<char16_t>(to, to_index, length), length);
}

int64_t inflate_to_bytes(Bytes from, int32_t from_index, Bytes to, int32_t to_index, int32_t length) {
  return inflate(slice<uint8_t>(from, from_index, length), slice<char16_t>(to, to_index, length), length);
}

int64_t encode_chars_as_ascii(Chars from, int32_t from_index, Bytes to, int32_t to_index, int32_t length) {
  return narrow<0x80>(from, from_index, to, to_index, length);
}

int64_t encode_chars_as_latin1(Chars from, int32_t from_index, Bytes to, int32_t to_index, int32_t length) {
  return narrow<0x100>(from, from_index, to, to_index, length);
}

int64_t encode_utf16_as_latin1(Bytes from, int32_t from_index, Bytes to, int32_t to_index, int32_t length) {
  return narrow<0x100>(from, from_index, to, to_index, length);
}

int64_t compress_chars(Chars from, int32_t from_index, Bytes to, int32_t to_index, int32_t length) {
  return all_or_nothing(encode_chars_as_latin1(from, from_index, to, to_index, length), length);
}

int64_t compress_bytes(Bytes from, int32_t from_index, Bytes to, int32_t to_index, int32_t length) {
  return all_or_nothing(encode_utf16_as_latin1(from, from_index, to, to_index, length), length);
}

int64_t utf16_to_chars(Bytes from, int32_t start, int32_t end, Chars to, int32_t to_index) {
  if (start >= end) return 0;
  const auto* source = slice<char16_t>(from, start, int64_t{end} - start);
  auto* target = slice<char16_t>(to, to_index, int64_t{end} - start);
  if (!source || !target) return declined;
  std::copy_n(source, end - start, target);
  return 0;
}

Bytes chars_to_utf16(Chars from, int32_t start, int32_t length) {
  const auto* source = slice<char16_t>(from, start, length);
  Bytes result = source ? try_to_allocate(BasicType::byte, length * sizeof(char16_t)).as<ByteArray>() : nullptr;
  if (result) std::memcpy(result->raw_elements(), source, result->length());
  return result;
}

}  // namespace carafe::leaves
