#include "runtime/strings.h"

#include <algorithm>

#include "runtime/allocation.h"
#include "runtime/strings_text.h"

namespace carafe {
namespace {

// These two look at every character, so that they are vectorised.
template <typename Char>
uint32_t bits_of_all(std::basic_string_view<Char> text) {
  std::make_unsigned_t<Char> bits = 0;
  for (Char c : text) bits |= c;
  return bits;
}

bool encodes_as_itself(std::string_view latin1) {
  uint8_t bits = 0;
  for (char c : latin1) bits |= c | (c - 1);  // NUL takes two bytes.
  return bits < 0x80;
}

// Takes the first character off `text`. A byte that starts no whole sequence stands for itself.
char32_t take_character(std::string_view& text) {
  auto lead = static_cast<uint8_t>(text[0]);
  size_t length = std::countl_one(lead);
  bool is_whole = length >= 2 && length <= 4 && length <= text.size();
  char32_t character = lead & (0x7f >> length);
  for (size_t i = 1; is_whole && i < length; i++) {
    is_whole = (text[i] & 0xc0) == 0x80;
    character = (character << 6) | (text[i] & 0x3f);
  }
  is_whole = is_whole && character <= 0x10ffff;
  text.remove_prefix(is_whole ? length : 1);
  return is_whole ? character : lead;
}

void append_modified_utf8(std::string& text, char16_t unit) {
  auto append = [&](int bits) { text.push_back(static_cast<char>(bits)); };
  if (unit != 0 && unit < 0x80) return append(unit);
  if (unit < 0x800) {
    append(0xc0 | (unit >> 6));
  } else {
    append(0xe0 | (unit >> 12));
    append(0x80 | ((unit >> 6) & 0x3f));
  }
  append(0x80 | (unit & 0x3f));
}

// Narrows the units in place if they all fit.
CompactText compact(std::u16string& units) {
  char* bytes = reinterpret_cast<char*>(units.data());
  if (bits_of_all<char16_t>(units) > 0xff) return {.bytes = {bytes, 2 * units.size()}, .coder = String::utf16};
  for (size_t i = 0; i < units.size(); i++) bytes[i] = static_cast<char>(units[i]);
  return {.bytes = {bytes, units.size()}, .coder = String::latin1};
}

}  // namespace

CompactText CompactText::decode(std::string_view modified_utf8, std::u16string& storage) {
  if (bits_of_all(modified_utf8) < 0x80) return {.bytes = modified_utf8, .coder = String::latin1};
  while (!modified_utf8.empty()) {
    char32_t character = take_character(modified_utf8);
    if (character > 0xffff) {
      storage.push_back(0xd800 + ((character - 0x10000) >> 10));
      character = 0xdc00 + (character & 0x3ff);
    }
    storage.push_back(static_cast<char16_t>(character));
  }
  return compact(storage);
}

Result<Ref<String>> make_string(Thread& thread, CompactText text) {
  auto length = static_cast<int32_t>(std::min<size_t>(text.bytes.size(), INT32_MAX));
  Rooted value{thread, TRY(allocate_primitive_array(thread, BasicType::byte, length)).as<ByteArray>()};
  std::copy(text.bytes.begin(), text.bytes.end(), value->raw_elements());
  // Strings are made before their class can be initialised.
  Ref<String> string = TRY(allocate_instance(thread, String::java_class.get())).as<String>();
  string->set_coder(text.coder);
  string->set_value(value.get());
  return string;
}

Result<Ref<String>> make_string(Thread& thread, std::string_view modified_utf8) {
  std::u16string storage;
  return make_string(thread, CompactText::decode(modified_utf8, storage));
}

Result<Ref<String>> make_string(Thread& thread, std::u16string_view text) {
  std::u16string storage(text);
  return make_string(thread, compact(storage));
}

std::string to_modified_utf8(Ref<String> string) { return to_modified_utf8(string, 0, string->length()); }

std::string to_modified_utf8(Ref<String> string, int32_t start, int32_t length) {
  if (CompactText text = CompactText::of(string); text.coder == String::latin1) {
    std::string_view part = text.bytes.substr(start, length);
    if (encodes_as_itself(part)) return std::string(part);
  }
  std::u16string units(length, 0);
  copy_chars(string, start, length, units.data());
  std::string result;
  for (char16_t unit : units) append_modified_utf8(result, unit);
  return result;
}

void copy_chars(Ref<String> string, int32_t start, int32_t length, char16_t* to) {
  CompactText text = CompactText::of(string);
  if (text.coder == String::latin1) {
    std::copy_n(reinterpret_cast<const uint8_t*>(text.bytes.data()) + start, length, to);
  } else {
    std::copy_n(reinterpret_cast<const char16_t*>(text.bytes.data()) + start, length, to);
  }
}

}  // namespace carafe
