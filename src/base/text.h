// Small operations on texts and lists of names.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

namespace carafe {

using Names = std::initializer_list<std::string_view>;

inline bool is_among(std::string_view text, Names names) {
  return std::find(names.begin(), names.end(), text) != names.end();
}

inline bool starts_with_any(std::string_view text, Names prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(), [&](std::string_view start) { return text.starts_with(start); });
}

inline std::optional<std::string_view> after(std::string_view text, std::string_view prefix) {
  return text.starts_with(prefix) ? std::optional(text.substr(prefix.size())) : std::nullopt;
}

// At each separator outside double quotes. An empty text has no parts.
inline std::vector<std::string_view> split_at(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  bool is_quoted = false;
  for (size_t start = 0, at = 0; !text.empty() && at <= text.size(); at++) {
    if (at == text.size() || (text[at] == separator && !is_quoted)) {
      parts.push_back(text.substr(start, at - start));
      start = at + 1;
    } else if (text[at] == '"') {
      is_quoted = !is_quoted;
    }
  }
  return parts;
}

}  // namespace carafe
