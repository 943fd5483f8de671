// The lines that -Xlog asks for. Outputs are set up during start-up; afterwards any thread may log.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "base/flags.h"
#include "base/format.h"

namespace carafe {

enum class LogTopic : uint8_t { gc, class_load, class_unload };
inline constexpr std::array<std::string_view, 3> log_tags{"gc", "class,load", "class,unload"};

// What may stand before a line's text, in this order.
enum class Decorator : uint8_t {
  time,
  utc_time,
  uptime,
  time_millis,
  uptime_millis,
  time_nanos,
  uptime_nanos,
  host_name,
  process_id,
  thread_id,
  level,
  tags,
};

struct LogOutput {
  std::string name;  // "stdout", "stderr", or "file=" and a path, in which %p is the process and %t the time.
  std::array<bool, log_tags.size()> topics{};
  std::vector<Decorator> decorators{Decorator::uptime, Decorator::level, Decorator::tags};
  // A file that is full, or is left from an earlier run, becomes one of so many older files. 0 overwrites it instead.
  uint64_t file_count = 5;
  uint64_t file_size = 20 << 20;  // 0 is never full.

  // The topics of standard output that have a flag are kept in it, since the management beans switch those.
  bool& selection(LogTopic topic, Flags& settings);
};

// Returns why a file could not be opened, if so.
std::optional<std::string> open_logs(std::vector<LogOutput> outputs);

bool is_logged(LogTopic topic);
void log_line(LogTopic topic, std::string_view text);

// Replaces %p by the process's id.
std::string with_process_id(std::string pattern);

}  // namespace carafe
