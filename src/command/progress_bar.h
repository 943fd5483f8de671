// Progress on standard error: a bar on a terminal, and a line for each step in a log.
#pragma once

#include <string_view>

namespace carafe::command {

class ProgressBar {
 public:
  explicit ProgressBar(size_t steps) : steps_(steps) {}
  ProgressBar(const ProgressBar&) = delete;
  ~ProgressBar();

  void begin_step(std::string_view label);
  // For a step that prints lines of its own.
  static void end_line();

 private:
  size_t steps_;
  size_t begun_ = 0;
};

}  // namespace carafe::command
