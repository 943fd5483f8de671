// The names of native methods' functions (JNI Specification, "Resolving Native Method Names").
#include <cctype>

#include "runtime/native_linking.h"

namespace carafe {
namespace {

// Removes one UTF-16 unit from the front of well-formed modified UTF-8.
char16_t take_char(std::string_view& text) {
  auto lead = static_cast<uint8_t>(text[0]);
  size_t length = std::max(1, std::countl_one(lead));
  unsigned value = length == 1 ? lead : lead & (0x7f >> length);
  for (char trail : text.substr(1, length - 1)) value = (value << 6) | (trail & 0x3f);
  text.remove_prefix(length);
  return static_cast<char16_t>(value);
}

// Fails where a digit would follow an underscore and so look like an escape.
bool append_escaped(std::string& to, std::string_view text) {
  for (bool starts_part = true; !text.empty();) {
    char16_t c = take_char(text);
    if (starts_part && c >= '0' && c <= '3') return false;
    starts_part = c == '/';
    switch (c) {
      case '/': to += '_'; break;
      case '_': to += "_1"; break;
      case ';': to += "_2"; break;
      case '[': to += "_3"; break;
      default:
        if (c < 0x80 && std::isalnum(c) != 0) {
          to += static_cast<char>(c);
        } else {
          to += format("_0{:04x}", unsigned{c});
        }
    }
  }
  return true;
}

}  // namespace

std::string short_native_name(std::string_view class_name, std::string_view method_name) {
  std::string name = "Java_";
  return append_escaped(name, class_name) && append_escaped(name += '_', method_name) ? name : "";
}

std::string long_native_name(std::string_view class_name, std::string_view method_name, std::string_view descriptor) {
  std::string name = short_native_name(class_name, method_name);
  std::string_view parameters = descriptor.substr(1, descriptor.size() - result_of(descriptor).size() - 2);
  return !name.empty() && append_escaped(name += "__", parameters) ? name : "";
}

}  // namespace carafe
