#include "base/check.h"

#include <cstdlib>

namespace carafe {

void abort_with(fmt::string_view pattern, fmt::format_args arguments) {
  print_error("Carafe: fatal error: {}\n", fmt::vformat(pattern, arguments));
  std::abort();
}

void check_failed(const char* condition, const char* file, int line) {
  fatal("{}:{}: check failed: {}", file, line, condition);
}

}  // namespace carafe
