#include "base/check.h"

#include <cstdlib>

#include "base/output.h"

namespace carafe {

void abort_with(fmt::string_view pattern, fmt::format_args arguments) {
  std::string message = fmt::vformat(pattern, arguments);
  print_error("Carafe: fatal error: {}\n", message);
  fatal_message = message.c_str();
  std::abort();
}

void check_failed(const char* condition, const char* file, int line) {
  fatal("{}:{}: check failed: {}", file, line, condition);
}

}  // namespace carafe
