// The lines that -Xlog asks for. Any thread may log, and may change the outputs.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "base/flags.h"
#include "base/format.h"
#include "base/function_ref.h"

namespace carafe {

enum class LogLevel : uint8_t { trace, debug, info, warning, error, off };
inline constexpr std::array<std::string_view, 6> log_level_names{"trace", "debug", "info", "warning", "error", "off"};

// A topic is the lines of one set of tags and one level.
// clang-format off
#define CARAFE_LOG_TOPICS(X)                                                                       \
  X(gc,            "gc",           info,  "each pause, and the start and end of a concurrent cycle") \
  X(gc_start,      "gc,start",     info,  "the start of each pause")                               \
  X(gc_heap,       "gc,heap",      info,  "each generation before and after a pause")              \
  X(gc_metaspace,  "gc,metaspace", info,  "class metadata before and after a pause")               \
  X(gc_cpu,        "gc,cpu",       info,  "the processor time of each pause")                      \
  X(gc_task,       "gc,task",      info,  "how many threads worked in a pause")                    \
  X(gc_tenuring,   "gc,age",       debug, "the age at which objects are promoted")                 \
  X(gc_ages,       "gc,age",       trace, "the surviving bytes of each age")                       \
  X(gc_init,       "gc,init",      info,  "the heap's settings")                                   \
  X(gc_exit,       "gc,heap,exit", info,  "the heap's use at exit")                                \
  X(safepoint,     "safepoint",    info,  "each time that all threads are stopped")                \
  X(class_load,    "class,load",   info,  "each class as it is defined")                           \
  X(class_init,    "class,init",   info,  "each class as its initialiser is about to run")         \
  X(class_unload,  "class,unload", info,  "each class as it is unloaded")                          \
  X(module_load,   "module,load",  info,  "each module as it is defined")                          \
  X(jni_resolve,   "jni,resolve",  debug, "each native method as it is linked or registered")      \
  X(os_thread,     "os,thread",    info,  "each thread that the VM starts, and its end")           \
  X(os_container,  "os,container", info,  "the limits of the control group")                       \
  X(startup_time,  "startuptime",  info,  "how long the VM took to start")
// clang-format on

enum class LogTopic : uint8_t {
#define X(name, tags, level, subject) name,
  CARAFE_LOG_TOPICS(X)
#undef X
};

// Of arrays, so that the table needs no relocations.
struct LogTopicFacts {
  char tags[16];
  LogLevel level;
  char subject[63];
};

inline constexpr std::array log_topics{
#define X(name, tags, level, subject) LogTopicFacts{tags, LogLevel::level, subject},
    CARAFE_LOG_TOPICS(X)
#undef X
};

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
  std::array<bool, log_topics.size()> topics{};
  std::vector<Decorator> decorators{Decorator::uptime, Decorator::level, Decorator::tags};
  // A file that is full, or is left from an earlier run, becomes one of so many older files. 0 overwrites it instead.
  uint64_t file_count = 5;
  uint64_t file_size = 20 << 20;  // 0 is never full.

  // The topics of standard output that have a flag are kept in it, since the management beans switch those.
  bool& selection(LogTopic topic, Flags& settings);
};

using LogOutputs = std::vector<LogOutput>;

// `change` alters outputs and appends new ones, or returns what is wrong. Returns that, or why a file cannot be opened;
// the outputs then stay as they were.
std::optional<std::string> change_logs(FunctionRef<std::optional<std::string>(LogOutputs&)> change);
LogOutputs log_outputs();
// Starts each file afresh that has older ones.
void rotate_logs();

bool is_logged(LogTopic topic);
// A line may be dated back, to a time of os::monotonic_nanos().
void log_line(LogTopic topic, std::string_view text, std::optional<int64_t> time = std::nullopt);

template <typename... Args>
void log(LogTopic topic, fmt::format_string<Args...> pattern, Args&&... arguments) {
  if (is_logged(topic)) log_line(topic, fmt::vformat(pattern, fmt::make_format_args(arguments...)));
}

// Replaces %p by the process's id, and %% by %.
std::string with_process_id(std::string_view pattern);
// "2024-05-01T12:00:00.000+0200"
std::string local_time_text();

}  // namespace carafe
