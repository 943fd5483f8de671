// Text formatting, and the VM's own output.
#pragma once

#include <fmt/core.h>

#include <cstdio>
#include <string>

namespace carafe {

using fmt::format;

// Writes and flushes at once, so the text keeps its place among the program's own output.
void write_text(std::FILE* stream, fmt::string_view pattern, fmt::format_args arguments);

template <typename... Args>
void print(fmt::format_string<Args...> pattern, Args&&... arguments) {
  write_text(stdout, pattern, fmt::make_format_args(arguments...));
}

template <typename... Args>
void print_error(fmt::format_string<Args...> pattern, Args&&... arguments) {
  write_text(stderr, pattern, fmt::make_format_args(arguments...));
}

}  // namespace carafe
