// The option -Xlog:SELECTIONS:OUTPUT:DECORATORS:OUTPUT_OPTIONS, of which any part may be left out.
#pragma once

#include "base/log.h"

namespace carafe {

struct LogOptionReport {
  std::optional<std::string> error;
  bool asks_in_vain = false;  // It turns on only tags under which Carafe logs nothing.
};

// `text` is what follows "-Xlog:". Changes the output that it names, adding it to `outputs` if it is new.
LogOptionReport apply_log_option(std::string_view text, Flags& flags, LogOutputs& outputs);

// The same for the running VM. Returns what is wrong, if anything.
std::optional<std::string> reconfigure_log(std::string_view text);
// Each output with its topics and decorators.
std::string describe_logs();
// -Xlog:help
std::string log_help();

}  // namespace carafe
