#include "base/format.h"

// The one place where {fmt} is compiled; everything else includes only its light core header.
#include <fmt/format-inl.h>

namespace carafe {

void write_text(std::FILE* stream, fmt::string_view pattern, fmt::format_args arguments) {
  std::string text = fmt::vformat(pattern, arguments);
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

}  // namespace carafe
