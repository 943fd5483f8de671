// Faults of the VM itself. Each aborts the process, which prints a crash report.
#pragma once

#include "base/format.h"

namespace carafe {

inline constexpr bool checks_enabled = CARAFE_CHECKS;

[[noreturn, gnu::cold]] void abort_with(fmt::string_view pattern, fmt::format_args arguments);
[[noreturn, gnu::cold]] void check_failed(const char* condition, const char* file, int line);

template <typename... Args>
[[noreturn, gnu::cold]] void fatal(fmt::format_string<Args...> pattern, Args&&... arguments) {
  abort_with(pattern, fmt::make_format_args(arguments...));
}

}  // namespace carafe

#define CHECK(...) \
  (__builtin_expect(!!(__VA_ARGS__), 1) ? void() : ::carafe::check_failed(#__VA_ARGS__, __FILE_NAME__, __LINE__))

// Evaluated only in builds with checks.
#define DCHECK(...) (::carafe::checks_enabled ? CHECK(__VA_ARGS__) : void())

#define UNREACHABLE() ::carafe::check_failed("unreachable", __FILE_NAME__, __LINE__)
