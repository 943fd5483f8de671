// The paths in `file:` URLs.
#pragma once

#include <charconv>
#include <cstdint>
#include <string>

namespace carafe {

// "my%20classes" gives "my classes". A percent sign that starts no escape stays.
inline std::string decode_url_path(std::string_view encoded) {
  std::string path;
  for (const char *next = encoded.data(), *end = next + encoded.size(); next < end;) {
    uint8_t byte = 0;
    const bool is_escape =
        *next == '%' && end - next > 2 && std::from_chars(next + 1, next + 3, byte, 16).ptr == next + 3;
    path += is_escape ? static_cast<char>(byte) : *next;
    next += is_escape ? 3 : 1;
  }
  return path;
}

}  // namespace carafe
