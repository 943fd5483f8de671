// No text depends on the locale, which keeps the C++ library's locales out of start-up.
#define FMT_STATIC_THOUSANDS_SEPARATOR ','

#include "base/format.h"

// The one place where {fmt} is compiled; everything else includes only its light core header.
#include <fmt/format-inl.h>

#include "base/flags.h"

template auto fmt::detail::thousands_sep_impl<char>(locale_ref) -> thousands_sep_result<char>;
template char fmt::detail::decimal_point_impl<char>(locale_ref);

namespace carafe {

void write_text(std::FILE* stream, fmt::string_view pattern, fmt::format_args arguments) {
  if (!flags.display_output && stream == stdout) return;
  std::string text = fmt::vformat(pattern, arguments);
  if (flags.output_to_stderr || flags.output_to_stdout) stream = flags.output_to_stderr ? stderr : stdout;
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

}  // namespace carafe
