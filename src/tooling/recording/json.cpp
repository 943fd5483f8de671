#include "tooling/recording/json.h"

namespace carafe::recording {

// Modified UTF-8 has two bytes for zero, and three for each half of a surrogate pair.
std::string json_string(std::string_view text) {
  std::string result = "\"";
  auto byte = [&](size_t index) -> unsigned { return index < text.size() ? static_cast<uint8_t>(text[index]) : 0; };
  auto escape = [&](unsigned unit) { result += format("\\u{:04x}", unit); };
  for (size_t i = 0; i < text.size(); i++) {
    if (byte(i) < ' ' || text[i] == '"' || text[i] == '\\' || text[i] == '<') {
      escape(byte(i));
    } else if (byte(i) == 0xc0 && byte(i + 1) == 0x80) {
      escape(0);
      i++;
    } else if (byte(i) == 0xed && (byte(i + 1) & 0xe0) == 0xa0 && (byte(i + 2) & 0xc0) == 0x80) {
      escape(0xd000 | ((byte(i + 1) & 0x3f) << 6) | (byte(i + 2) & 0x3f));
      i += 2;
    } else {
      result += text[i];
    }
  }
  return result += '"';
}

uint32_t Names::number_of(std::string_view text) {
  if (auto known = numbers_.find(text); known != numbers_.end()) return known->second;
  texts_.emplace_back(text);
  return numbers_[texts_.back()] = texts_.size() - 1;
}

uint32_t Names::number_of(const Method& method) {
  if (auto known = method_numbers_.find(&method); known != method_numbers_.end()) return known->second;
  const uint32_t number = number_of(format("{}.{}{}", method.holder->name, method.name(), method.descriptor()));
  return method_numbers_[&method] = number;
}

}  // namespace carafe::recording
