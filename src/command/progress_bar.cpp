#include "command/progress_bar.h"

#include <unistd.h>

#include "base/format.h"

namespace carafe::command {
namespace {

constexpr size_t bar_width = 24;
// The line must not wrap.
constexpr size_t label_width = 46;
constexpr std::string_view erase_line = "\r\033[K";

bool is_terminal() { return isatty(STDERR_FILENO) != 0; }

}  // namespace

ProgressBar::~ProgressBar() {
  if (is_terminal()) print_error("{}", erase_line);
}

void ProgressBar::begin_step(std::string_view label) {
  size_t done = begun_++;
  std::string bar =
      format("[{:<{}}] {:>3}%", std::string(bar_width * done / steps_, '#'), bar_width, 100 * done / steps_);
  if (is_terminal()) {
    print_error("{}{} {:.{}}", erase_line, bar, label, label_width);
  } else {
    print_error("{} {}\n", bar, label);
  }
}

void ProgressBar::end_line() {
  if (is_terminal()) print_error("\n");
}

}  // namespace carafe::command
