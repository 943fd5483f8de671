// Comparing and searching strings and arrays. These stop at the first hit, so they decline only once they have gone
// through max_bytes without one.

#include <algorithm>

#include "execution/faults.h"
#include "execution/leaves/functions.h"
#include "execution/leaves/x86_64/vectors.h"

namespace carafe::leaves {
namespace {

constexpr int all_equal = 0xffff;
constexpr int run = 4 * vector_size;

// How many bytes are the same in whole runs.
size_t skip_equal_runs(const char* a, const char* b, size_t size) {
  size_t at = 0;
  for (; at + run <= size; at += run) {
    __m128i difference{};
    for (size_t i = 0; i < run; i += vector_size) difference |= load(a + at + i) ^ load(b + at + i);
    if (_mm_movemask_epi8(_mm_cmpeq_epi8(difference, __m128i{})) != all_equal) break;
  }
  return at;
}

// Where the first differing byte is, or `size`.
[[gnu::always_inline]] inline size_t common_prefix(const char* a, const char* b, size_t size) {
  size_t at = skip_equal_runs(a, b, size);
  for (; at + sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
    uint64_t difference = load_unaligned<uint64_t>(a + at) ^ load_unaligned<uint64_t>(b + at);
    if (difference != 0) return at + (std::countr_zero(difference) / 8);
  }
  while (at < size && a[at] == b[at]) at++;
  return at;
}

// The same for two arrays from their starts, whose last words may be read whole.
[[gnu::always_inline]] inline int64_t common_prefix(Bytes a, Bytes b, int64_t size) {
  size_t rounded = align_up(std::min(size, max_bytes), object_alignment);
  return std::min<int64_t>(size, common_prefix(a->raw_elements(), b->raw_elements(), rounded));
}

// Apart, so that short strings do not pay for its frame.
[[gnu::noinline]] int64_t equal_long(const char* a, const char* b, int64_t size) {
  if (std::memcmp(a, b, std::min(size, max_bytes)) != 0) return 0;
  return size <= max_bytes ? 1 : declined;
}

template <typename Char>
int64_t compare(Bytes a, Bytes b) {
  if (!a || !b) return declined;
  int64_t shorter = std::min(length_in<Char>(a), length_in<Char>(b));
  int64_t at = common_prefix(a, b, shorter * sizeof(Char)) / sizeof(Char);
  if (at == shorter) return length_in<Char>(a) - length_in<Char>(b);
  if (at == max_items<Char>) return declined;
  return reinterpret_cast<Char*>(a->raw_elements())[at] - reinterpret_cast<Char*>(b->raw_elements())[at];
}

template <typename Char>
int64_t count_same(const Char* a, const Char* b, int64_t length) {
  return common_prefix(reinterpret_cast<const char*>(a), reinterpret_cast<const char*>(b), length * sizeof(Char)) /
         sizeof(Char);
}

int64_t count_same(const uint8_t* narrow, const char16_t* wide, int64_t length) {
  constexpr int lanes = vector_size / sizeof(char16_t);
  int64_t at = 0;
  for (; at + lanes <= length; at += lanes) {
    __m128i widened = _mm_unpacklo_epi8(_mm_loadu_si64(narrow + at), __m128i{});
    if (_mm_movemask_epi8(_mm_cmpeq_epi16(widened, load(wide + at))) != all_equal) break;
  }
  while (at < length && narrow[at] == wide[at]) at++;
  return at;
}

// A bit for each of a vector's characters that is `wanted`, at the place of its first byte.
uint32_t matches(const uint8_t* text, uint8_t wanted) {
  return _mm_movemask_epi8(_mm_cmpeq_epi8(load(text), _mm_set1_epi8(wanted)));
}
uint32_t matches(const char16_t* text, char16_t wanted) {
  return _mm_movemask_epi8(_mm_cmpeq_epi16(load(text), _mm_set1_epi16(wanted))) & 0x5555;
}

// Compares the whole part only where its first and last characters match.
template <typename Text, typename Part>
[[gnu::always_inline]] inline int64_t search(const Text* text, int64_t length, const Part* part, int64_t part_length,
                                             int64_t start) {
  constexpr int64_t lanes = vector_size / sizeof(Text);
  const int64_t last = part_length - 1;
  const int64_t end = std::min(length - last, start + max_items<Text>);
  if (end - start < lanes) {
    for (int64_t at = start; at < end; at++) {
      if (text[at] == part[0] && count_same(part, text + at, part_length) == part_length) return at;
    }
    return -1;
  }
  int64_t allowance = max_items<Text>;
  for (int64_t next = start; next < end; next += lanes) {
    const int64_t at = std::min(next, end - lanes);
    for (uint32_t hits = matches(text + at, part[0]) & matches(text + at + last, part[last]); hits; hits &= hits - 1) {
      int64_t candidate = at + (std::countr_zero(hits) / sizeof(Text));
      int64_t same = count_same(part, text + candidate, last);
      if (same == last) return candidate;
      // A false candidate costs about as much as a vector does.
      allowance -= same + lanes;
      if (allowance < 0) return declined;
    }
  }
  return end == length - last ? -1 : declined;
}

template <typename Text, typename Part>
int64_t find(Bytes text, int32_t length, Bytes part, int32_t part_length, int32_t start) {
  const auto* haystack = unbounded_slice<Text>(text, 0, length);
  const auto* needle = slice<Part>(part, 0, part_length);
  if (!haystack || !needle || part_length == 0 || start < 0) return declined;
  return search(haystack, length, needle, part_length, start);
}

}  // namespace

int64_t equal_latin1(Bytes a, Bytes b) {
  if (!a || !b) return declined;
  if (a->length() != b->length()) return 0;
  const int64_t size = static_cast<uint32_t>(a->length());
  if (size > run / 2) return equal_long(a->raw_elements(), b->raw_elements(), size);
  return common_prefix(a, b, size) == size ? 1 : 0;
}

// Such an array has an even length.
int64_t equal_utf16(Bytes a, Bytes b) { return equal_latin1(a, b); }

int64_t compare_latin1(Bytes a, Bytes b) { return compare<uint8_t>(a, b); }
int64_t compare_utf16(Bytes a, Bytes b) { return compare<char16_t>(a, b); }

int64_t compare_latin1_to_utf16(Bytes a, Bytes b, int32_t a_length, int32_t b_length) {
  const auto* narrow = unbounded_slice<uint8_t>(a, 0, a_length);
  const auto* wide = unbounded_slice<char16_t>(b, 0, b_length);
  if (!narrow || !wide) return declined;
  int64_t shorter = std::min(a_length, b_length);
  int64_t at = count_same(narrow, wide, std::min(shorter, max_items<char16_t>));
  if (at == shorter) return a_length - b_length;
  return at == max_items<char16_t> ? declined : narrow[at] - wide[at];
}

// Without an object the offset is an address. If that faults, the Java method is to fault again and throw.
int64_t mismatch(Ref<Object> a, int64_t a_offset, Ref<Object> b, int64_t b_offset, int32_t length, int32_t shift) {
  if (length < 0) return declined;
  auto address = [](Ref<Object> base, int64_t offset) {
    return base ? base.address() + offset : reinterpret_cast<char*>(offset);
  };
  const int64_t size = int64_t{length} << shift;
  auto scan = [=] { return common_prefix(address(a, a_offset), address(b, b_offset), std::min(size, max_bytes)); };
  int64_t same = 0;
  if (a && b) {
    same = scan();
  } else if (!try_access(*Thread::current(), [&same, scan] { same = scan(); })) {
    return declined;
  }
  // The complement of how many elements are left to compare.
  if (same == size) return ~0;
  return same == max_bytes ? declined : same >> shift;
}

int64_t find_char_in_latin1(Bytes text, int32_t character, int32_t start, int32_t end) {
  if (start >= end) return -1;
  const int64_t length = std::min(int64_t{end} - start, max_bytes);
  const char* first = slice<char>(text, start, length);
  if (!first) return declined;
  if (const auto* found = static_cast<const char*>(std::memchr(first, character, length)))
    return start + (found - first);
  return start + length == end ? -1 : declined;
}

int64_t find_char_in_utf16(Bytes text, int32_t character, int32_t start, int32_t end) {
  const auto* haystack = unbounded_slice<char16_t>(text, 0, end);
  if (!haystack || start < 0) return declined;
  auto wanted = static_cast<char16_t>(character);
  return wanted == character ? search(haystack, end, &wanted, 1, start) : -1;
}

int64_t find_char_in_checked_utf16(Bytes text, int32_t character, int32_t start, int32_t end) {
  return start > end ? declined : find_char_in_utf16(text, character, start, end);
}

int64_t find_in_latin1(Bytes text, int32_t length, Bytes part, int32_t part_length, int32_t start) {
  return find<uint8_t, uint8_t>(text, length, part, part_length, start);
}

int64_t find_in_utf16(Bytes text, int32_t length, Bytes part, int32_t part_length, int32_t start) {
  return find<char16_t, char16_t>(text, length, part, part_length, start);
}

int64_t find_latin1_in_utf16(Bytes text, int32_t length, Bytes part, int32_t part_length, int32_t start) {
  return find<char16_t, uint8_t>(text, length, part, part_length, start);
}

}  // namespace carafe::leaves
