// Strings to and from UTF-8. One pass finds the size of the result, and a second fills it. Ill-formed text is declined.
//
// The hard case is a thread that changes the bytes between the two passes, so a decoder never trusts that size.

#include "execution/leaves/functions.h"
#include "execution/leaves/x86_64/vectors.h"
#include "runtime/core_classes.h"
#include "runtime/loader.h"

#pragma clang attribute push([[gnu::target("popcnt")]], apply_to = function)

namespace carafe::leaves {
namespace {

using Text = std::span<const uint8_t>;

// The first byte of each kind.
constexpr uint8_t first_continuation = 0x80;
constexpr uint8_t first_of_two = 0xc0;
constexpr uint8_t first_beyond_latin1 = 0xc4;
constexpr uint8_t first_of_three = 0xe0;
constexpr uint8_t first_of_four = 0xf0;

constexpr char32_t first_high_surrogate = 0xd800;
constexpr char32_t first_low_surrogate = 0xdc00;
constexpr char32_t first_supplementary = 0x10000;
constexpr char32_t last_code_point = 0x10ffff;
constexpr char32_t ill_formed = UINT32_MAX;

bool is_surrogate(char32_t code) { return code >> 11 == first_high_surrogate >> 11; }
int size_in_utf8(char32_t code) { return code < 0x80 ? 1 : (code < 0x800 ? 2 : (code < first_supplementary ? 3 : 4)); }

// Of the bytes from 0x80 up to `limit`, which is left out. With zero, all that are not ASCII.
int64_t count_high_bytes(Text text, uint8_t limit = 0) {
  const int64_t size = std::ssize(text);
  if (size < vector_size) {
    return std::ranges::count_if(text,
                                 [=](uint8_t byte) { return static_cast<int8_t>(byte) < static_cast<int8_t>(limit); });
  }
  auto mask_at = [&](int64_t at) -> unsigned {
    return _mm_movemask_epi8(_mm_cmplt_epi8(load(&text[at]), _mm_set1_epi8(static_cast<char>(limit))));
  };
  int64_t count = 0;
  int64_t at = 0;
  for (; at + vector_size < size; at += vector_size) count += std::popcount(mask_at(at));
  return count + std::popcount(mask_at(size - vector_size) >> (at + vector_size - size));
}

template <typename Item>
void store_as(Item* to, __m128i bytes) {
  store(to, sizeof(Item) == 1 ? bytes : _mm_unpacklo_epi8(bytes, __m128i{}));
  if (sizeof(Item) == 2) store(to + (vector_size / 2), _mm_unpackhi_epi8(bytes, __m128i{}));
}

// Takes the ASCII at the start of both. What it writes beyond that is written again later.
template <typename Item>
[[gnu::always_inline]] inline void copy_ascii(Text& from, std::span<Item>& to) {
  auto advance = [&](size_t count) {
    from = from.subspan(count);
    to = to.subspan(count);
  };
  const bool is_long = std::min(from.size(), to.size()) >= vector_size;
  for (; std::min(from.size(), to.size()) >= vector_size; advance(vector_size)) {
    const __m128i bytes = load(from.data());
    store_as(to.data(), bytes);
    if (const unsigned high_bytes = _mm_movemask_epi8(bytes)) return advance(std::countr_zero(high_bytes));
  }
  // The last vector overlaps the one before it.
  if (is_long && from.size() == to.size()) {
    const __m128i bytes = load(from.data() + from.size() - vector_size);
    if (_mm_movemask_epi8(bytes) == 0) {
      store_as(to.data() + to.size() - vector_size, bytes);
      return advance(to.size());
    }
  }
  for (; !from.empty() && !to.empty() && from[0] < first_continuation; advance(1)) to[0] = from[0];
}

// Of more than one byte.
char32_t take_sequence(Text& text) {
  const uint8_t first = text[0];
  const int size = std::countl_one(first);
  if (size < 2 || size > 4 || size > std::ssize(text)) return ill_formed;
  char32_t code = first & (0x7f >> size);
  for (const uint8_t byte : text.subspan(1, size - 1)) {
    if ((byte & first_of_two) != first_continuation) return ill_formed;
    code = code << 6 | (byte & 0x3f);
  }
  text = text.subspan(size);
  return size_in_utf8(code) != size || is_surrogate(code) || code > last_code_point ? ill_formed : code;
}

void put_sequence(std::span<uint8_t>& to, char32_t code) {
  constexpr uint8_t first_bytes[] = {0, first_of_two, first_of_three, first_of_four};
  const int size = size_in_utf8(code);
  for (int at = size - 1; at > 0; at--, code >>= 6) to[at] = first_continuation | (code & 0x3f);
  to[0] = first_bytes[size - 1] | code;
  to = to.subspan(size);
}

char32_t take_code_point(std::span<const char16_t>& text) {
  const char32_t first = text[0];
  text = text.subspan(1);
  if (!is_surrogate(first)) return first;
  if (first >= first_low_surrogate || text.empty() || !is_surrogate(text[0]) || char32_t{text[0]} < first_low_surrogate)
    return ill_formed;
  const char32_t second = text[0];
  text = text.subspan(1);
  return first_supplementary + ((first - first_high_surrogate) << 10) + (second - first_low_surrogate);
}

// False unless the text fills the items exactly, and needs items of that width.
template <typename Item>
bool decode(Text from, std::span<Item> to) {
  char32_t all_bits = 0;
  for (copy_ascii(from, to); !from.empty() && !to.empty();) {
    char32_t code = take_sequence(from);
    all_bits |= code;
    if (code >= first_supplementary) {
      if (code == ill_formed || to.size() < 2) return false;
      to[0] = static_cast<Item>(first_high_surrogate + ((code - first_supplementary) >> 10));
      to = to.subspan(1);
      code = first_low_surrogate + (code & 0x3ff);
    }
    to[0] = static_cast<Item>(code);
    to = to.subspan(1);
    if (!from.empty() && from[0] < first_continuation) copy_ascii(from, to);
  }
  return from.empty() && to.empty() && (all_bits > UINT8_MAX) == (sizeof(Item) == 2);
}

Bytes allocate_bytes(int64_t size) {
  return try_to_allocate(BasicType::byte, static_cast<int32_t>(size)).as<ByteArray>();
}

template <typename Item>
std::span<Item> items_of(Bytes array) {
  return {reinterpret_cast<Item*>(array->raw_elements()), static_cast<size_t>(length_in<Item>(array))};
}

Bytes copy_of(Text text) {
  const Bytes result = allocate_bytes(std::ssize(text));
  if (result) std::memcpy(result->raw_elements(), text.data(), text.size());
  return result;
}

template <typename Item>
Bytes decoded(Text text, int64_t length) {
  const Bytes result = allocate_bytes(length * static_cast<int64_t>(sizeof(Item)));
  return result && decode(text, items_of<Item>(result)) ? result : nullptr;
}

Bytes encode_latin1(Text from) {
  const int64_t high_bytes = count_high_bytes(from);
  if (high_bytes == 0) return copy_of(from);
  const Bytes result = allocate_bytes(std::ssize(from) + high_bytes);
  if (!result) return nullptr;
  for (std::span to = items_of<uint8_t>(result); copy_ascii(from, to), !from.empty(); from = from.subspan(1))
    put_sequence(to, from[0]);
  return result;
}

Bytes encode_utf16(std::span<const char16_t> from) {
  int64_t size = 0;
  for (std::span rest = from; !rest.empty();) {
    const char32_t code = take_code_point(rest);
    if (code == ill_formed) return nullptr;
    size += size_in_utf8(code);
  }
  const Bytes result = allocate_bytes(size);
  if (!result) return nullptr;
  for (std::span to = items_of<uint8_t>(result); !from.empty();) put_sequence(to, take_code_point(from));
  return result;
}

bool is_utf8(Ref<Object> charset) {
  return charset && charset->type().name == "sun/nio/cs/UTF_8" && charset->type().loader->is_bootstrap();
}

}  // namespace

Bytes encode_utf8(int32_t coder, Bytes text, int32_t) {
  if (!text || !may_allocate(text->length() >> coder)) return nullptr;
  return coder == String::latin1 ? encode_latin1(items_of<uint8_t>(text)) : encode_utf16(items_of<char16_t>(text));
}

int64_t decode_utf8(Ref<Object> string, Bytes bytes, int32_t start, int32_t length, Ref<Object> charset) {
  const auto* first = slice<uint8_t>(bytes, start, length);
  if (!first || length == 0 || !is_utf8(charset) || !may_allocate(length)) return declined;
  const Text text(first, length);
  const int64_t high_bytes = count_high_bytes(text);
  const bool is_latin1 = high_bytes == 0 || count_high_bytes(text, first_beyond_latin1) == high_bytes;
  Bytes value;
  if (high_bytes == 0) {
    value = copy_of(text);
  } else if (is_latin1) {
    value = decoded<uint8_t>(text, length - (high_bytes / 2));
  } else {
    const int64_t pairs = high_bytes - count_high_bytes(text, first_of_four);
    value = decoded<char16_t>(text, length - count_high_bytes(text, first_of_two) + pairs);
  }
  if (!value) return declined;
  string.as<String>()->set_value(value);
  string.as<String>()->set_coder(is_latin1 ? String::latin1 : String::utf16);
  return 0;
}

int64_t decode_checked_utf8(Ref<Object> string, Ref<Object> charset, Bytes bytes, int32_t start, int32_t length) {
  return decode_utf8(string, bytes, start, length, charset);
}

}  // namespace carafe::leaves

#pragma clang attribute pop
