#include "classfile/parsing/syntax.h"

#include <algorithm>
#include <array>

#include "classfile/class_file.h"

namespace carafe {
namespace {

constexpr size_t max_array_dimensions = 255;

enum CharacterClass : uint8_t { punctuation = 1, slash = 2, angle_bracket = 4, not_in_identifier = 8 };

// Every character beyond ASCII counts as a letter.
constexpr auto character_classes = [] {
  std::array<uint8_t, 256> classes{};
  for (int c = 0; c < 128; c++) {
    bool alphanumeric = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
    if (!alphanumeric && c != '_' && c != '$' && c != '/') classes[c] = not_in_identifier;
  }
  for (char c : {'.', ';', '['}) classes[c] |= punctuation;
  for (char c : {'<', '>'}) classes[c] |= angle_bracket;
  classes['/'] |= slash;
  return classes;
}();

// Whether all bytes are between 1 and 127.
bool is_plain_ascii(std::string_view text) {
  constexpr uint64_t ones = 0x0101010101010101;
  uint64_t seen = 0;
  auto add_word = [&](size_t start) {
    auto word = load_unaligned<uint64_t>(&text[start]);
    seen |= word | (word - ones);
  };
  if (text.size() < 8) {
    for (uint8_t byte : text) seen |= byte | static_cast<uint8_t>(byte - 1);
  } else {
    for (size_t start = 0; start + 8 < text.size(); start += 8) add_word(start);
    add_word(text.size() - 8);
  }
  return (seen & (ones << 7)) == 0;
}

}  // namespace

bool Syntax::is_utf8(std::string_view text) const {
  if (is_plain_ascii(text)) return true;
  bool allows_overlong = version_ <= version_of_java(3);
  for (size_t i = 0; i < text.size();) {
    auto lead = static_cast<uint8_t>(text[i++]);
    int length = std::countl_one(lead);
    if (lead == 0 || length == 1 || length > 3) return false;
    if (length == 0) continue;
    uint32_t value = lead & (0x7f >> length);
    for (int rest = length - 1; rest > 0; rest--) {
      if (i == text.size() || (text[i] & 0xc0) != 0x80) return false;
      value = (value << 6) | (text[i++] & 0x3f);
    }
    bool overlong = length == 2 ? value != 0 && value < 0x80 : value < 0x800;
    if (overlong && !allows_overlong) return false;
  }
  return true;
}

bool Syntax::wants_identifiers() const { return version_ < version_of_java(5); }

bool Syntax::is_simple_name(std::string_view name, uint8_t forbidden) const {
  if (name.empty()) return false;
  if (wants_identifiers()) {
    if (name[0] >= '0' && name[0] <= '9') return false;
    forbidden |= not_in_identifier;
  }
  uint8_t seen = 0;
  uint8_t previous = 0;
  uint8_t doubled = 0;
  for (uint8_t character : name) {
    uint8_t current = character_classes[character];
    seen |= current;
    doubled |= current & previous;
    previous = current;
  }
  return (seen & forbidden) == 0 && (doubled & slash) == 0;
}

bool Syntax::is_class_name(std::string_view name) const {
  return is_simple_name(name, punctuation) && (wants_identifiers() || (name.front() != '/' && name.back() != '/'));
}

bool Syntax::is_field_name(std::string_view name) const { return is_simple_name(name, punctuation | slash); }

bool Syntax::is_method_name(std::string_view name) const {
  return name == "<init>" || name == "<clinit>" || is_simple_name(name, punctuation | slash | angle_bracket);
}

Syntax::Fault Syntax::skip_field_type(std::string_view& text) const {
  size_t last = std::min(text.find_first_not_of('['), text.size());
  if (last > max_array_dimensions) return Fault::too_many_dimensions;
  if (last == text.size()) return Fault::malformed;
  if (text[last] == 'L') {
    size_t start = last + 1;
    last = text.find(';', start);
    if (last == std::string_view::npos) return Fault::malformed;
    if (!is_class_name(text.substr(start, last - start))) {
      return wants_identifiers() ? Fault::malformed : Fault::bad_class_name;
    }
  } else if (basic_type_of(text[last]) >= BasicType::reference) {
    return Fault::malformed;
  }
  text.remove_prefix(last + 1);
  return Fault::none;
}

Syntax::Fault Syntax::check_field_descriptor(std::string_view text) const {
  Fault fault = skip_field_type(text);
  return fault == Fault::none && !text.empty() ? Fault::malformed : fault;
}

Syntax::Fault Syntax::check_method_descriptor(std::string_view text, int& parameter_slots) const {
  if (!text.starts_with('(')) return Fault::malformed;
  text.remove_prefix(1);
  parameter_slots = 0;
  while (!text.empty() && text[0] != ')') {
    parameter_slots += slots_of(basic_type_of(text[0]));
    if (Fault fault = skip_field_type(text); fault != Fault::none) return fault;
  }
  if (text.empty()) return Fault::malformed;
  return text == ")V" ? Fault::none : check_field_descriptor(text.substr(1));
}

}  // namespace carafe
