#include "execution/jit/array_functions.h"

#include <algorithm>

#include "compiler/ir/functions.h"
#include "execution/jit/crc32.h"
#include "heap/barrier.h"

namespace carafe::jit::functions {
namespace {

using compiler::declined;

// `length` items from `start`, with the array seen as Items; null if they are not all there.
template <typename Item, typename Element>
Item* slice(Ref<PrimitiveArray<Element>> array, int32_t start, int32_t length) {
  if (!array || (start | length) < 0) return nullptr;
  bool fits = (static_cast<size_t>(start) + length) * sizeof(Item) <= array->elements().size_bytes();
  return fits ? reinterpret_cast<Item*>(array->raw_elements()) + start : nullptr;
}

// Where the first differing byte is, or `size`.
size_t common_prefix(const char* a, const char* b, size_t size) {
  size_t at = 0;
  for (; at + sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
    uint64_t difference = load_unaligned<uint64_t>(a + at) ^ load_unaligned<uint64_t>(b + at);
    if (difference != 0) return at + (std::countr_zero(difference) / 8);
  }
  while (at < size && a[at] == b[at]) at++;
  return at;
}

// The same for two arrays from their starts, whose last words may be read whole.
size_t common_prefix(Bytes a, Bytes b, size_t size) {
  return std::min(size, common_prefix(a->raw_elements(), b->raw_elements(), align_up(size, object_alignment)));
}

template <typename Char>
int64_t compare(Bytes a, Bytes b) {
  if (!a || !b) return declined;
  auto a_length = static_cast<int32_t>(a->length() / sizeof(Char));
  auto b_length = static_cast<int32_t>(b->length() / sizeof(Char));
  size_t shorter = std::min(a_length, b_length);
  size_t at = common_prefix(a, b, shorter * sizeof(Char)) / sizeof(Char);
  if (at == shorter) return a_length - b_length;
  return reinterpret_cast<Char*>(a->raw_elements())[at] - reinterpret_cast<Char*>(b->raw_elements())[at];
}

int64_t inflate(const uint8_t* __restrict from, char16_t* __restrict to, int32_t length) {
  if (!from || !to) return declined;
  std::copy_n(from, length, to);
  return 0;
}

// Copies up to the first character that is not below `limit`, a power of two, and gives how many that were.
int32_t copy_below(char16_t limit, const char16_t* __restrict from, uint8_t* __restrict to, int32_t length) {
  constexpr int32_t run = 16;
  int32_t done = 0;
  for (; length - done >= run; done += run) {
    char16_t all_bits = 0;
    for (int32_t i = 0; i < run; i++) all_bits |= from[done + i];
    if (all_bits >= limit) break;
    std::copy_n(from + done, run, to + done);
  }
  for (; done < length && from[done] < limit; done++) to[done] = from[done];
  return done;
}

int64_t compress(const char16_t* from, uint8_t* to, int32_t length) {
  if (!from || !to) return declined;
  return copy_below(0x100, from, to, length) == length ? length : 0;
}

// Those before an element that does not fit are copied again by the interpreter.
int64_t copy_checked(Ref<ObjectArray> from, int32_t from_index, Ref<ObjectArray> to, int32_t to_index, int32_t length) {
  const Class& bound = *to->type().element;
  for (int32_t i = 0; i < length; i++) {
    Ref<Object> element = from->get(from_index + i);
    if (element && !element->is_instance_of(bound)) return declined;
    heap::store_element(to, to_index + i, element);
  }
  return 0;
}

}  // namespace

void copy_elements(Ref<Array> from, Ref<Array> to) {
  int shift = from->type().element_shift;
  heap::move_elements(to->raw_elements(), from->raw_elements(), static_cast<size_t>(from->length()) << shift,
                      1U << shift);
}

int64_t copy_array(Ref<Array> from, int32_t from_index, Ref<Array> to, int32_t to_index, int32_t length) {
  if (!from || !to) return declined;
  const Class& type = from->type();
  const Class& to_type = to->type();
  bool holds_objects = type.kind == ClassKind::object_array;
  if (holds_objects ? to_type.kind != ClassKind::object_array : &type != &to_type || !type.is_array()) return declined;
  if ((from_index | to_index | length) < 0 || length > from->length() - from_index ||
      length > to->length() - to_index) {
    return declined;
  }
  auto bytes = [&](int32_t count) { return static_cast<size_t>(count) << type.element_shift; };
  char* source = from->raw_elements() + bytes(from_index);
  char* target = to->raw_elements() + bytes(to_index);
  if (!holds_objects) {
    heap::move_elements(target, source, bytes(length), bytes(1));
  } else if (&type == &to_type || type.element->is_subtype_of(*to_type.element)) {
    heap::move_references(reinterpret_cast<HeapReference*>(target), reinterpret_cast<HeapReference*>(source), length);
  } else {
    return copy_checked(from.as<ObjectArray>(), from_index, to.as<ObjectArray>(), to_index, length);
  }
  return 0;
}

// Native memory may fault, which is the Java method's to report.
int64_t mismatch(Ref<Object> a, int64_t a_offset, Ref<Object> b, int64_t b_offset, int32_t length, int32_t shift) {
  if (!a || !b || length < 0) return declined;
  size_t size = static_cast<size_t>(length) << shift;
  size_t same = common_prefix(a.address() + a_offset, b.address() + b_offset, size);
  return same == size ? ~0 : static_cast<int64_t>(same >> shift);
}

int64_t equal_bytes(Bytes a, Bytes b) {
  if (!a || !b) return declined;
  size_t size = a->length();
  return a->length() == b->length() && common_prefix(a, b, size) == size ? 1 : 0;
}

int64_t has_negatives(Bytes bytes, int32_t start, int32_t length) {
  const auto* first = slice<uint8_t>(bytes, start, length);
  if (!first) return declined;
  uint8_t all_bits = 0;
  for (int32_t i = 0; i < length; i++) all_bits |= first[i];
  return all_bits >> 7;
}

int64_t compare_latin1(Bytes a, Bytes b) { return compare<uint8_t>(a, b); }
int64_t compare_utf16(Bytes a, Bytes b) { return compare<char16_t>(a, b); }

int64_t index_of_latin1_char(Bytes text, int32_t character, int32_t start, int32_t end) {
  if (start >= end) return -1;
  const char* first = start < 0 ? nullptr : slice<char>(text, start, end - start);
  if (!first) return declined;
  const auto* found = static_cast<const char*>(std::memchr(first, character, end - start));
  return found ? start + (found - first) : -1;
}

int64_t index_of_latin1(Bytes text, int32_t text_length, Bytes part, int32_t part_length, int32_t start) {
  const char* haystack = slice<char>(text, 0, text_length);
  const char* needle = slice<char>(part, 0, part_length);
  if (!haystack || !needle || part_length == 0 || start < 0) return declined;
  return static_cast<int64_t>(
      std::string_view(haystack, text_length).find(std::string_view(needle, part_length), start));
}

int64_t inflate_to_chars(Bytes from, int32_t from_index, Chars to, int32_t to_index, int32_t length) {
  return inflate(slice<uint8_t>(from, from_index, length), slice<char16_t>(to, to_index, length), length);
}

int64_t inflate_to_bytes(Bytes from, int32_t from_index, Bytes to, int32_t to_index, int32_t length) {
  return inflate(slice<uint8_t>(from, from_index, length), slice<char16_t>(to, to_index, length), length);
}

int64_t compress_chars(Chars from, int32_t from_index, Bytes to, int32_t to_index, int32_t length) {
  return compress(slice<char16_t>(from, from_index, length), slice<uint8_t>(to, to_index, length), length);
}

int64_t compress_bytes(Bytes from, int32_t from_index, Bytes to, int32_t to_index, int32_t length) {
  return compress(slice<char16_t>(from, from_index, length), slice<uint8_t>(to, to_index, length), length);
}

int64_t get_chars(Bytes from, int32_t start, int32_t end, Chars to, int32_t to_index) {
  if (start >= end) return 0;
  if (start < 0) return declined;
  const auto* source = slice<char16_t>(from, start, end - start);
  auto* target = slice<char16_t>(to, to_index, end - start);
  if (!source || !target) return declined;
  std::copy_n(source, end - start, target);
  return 0;
}

int64_t encode_ascii(Chars from, int32_t from_index, Bytes to, int32_t to_index, int32_t length) {
  const auto* source = slice<char16_t>(from, from_index, length);
  auto* target = slice<uint8_t>(to, to_index, length);
  return source && target ? copy_below(0x80, source, target, length) : declined;
}

int64_t crc32_of_array(int32_t crc, Bytes bytes, int32_t start, int32_t length) {
  const auto* first = slice<uint8_t>(bytes, start, length);
  return first ? static_cast<int32_t>(update_crc32(crc, {first, static_cast<size_t>(length)})) : declined;
}

int64_t crc32c_of_array(int32_t remainder, Bytes bytes, int32_t start, int32_t end) {
  const auto* first = start < 0 || end < start ? nullptr : slice<uint8_t>(bytes, start, end - start);
  if (!first || !can_divide_crc32c()) return declined;
  return static_cast<int32_t>(divide_crc32c(remainder, {first, static_cast<size_t>(end - start)}));
}

}  // namespace carafe::jit::functions
