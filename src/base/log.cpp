#include "base/log.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstring>
#include <ctime>
#include <mutex>

#include "base/check.h"
#include "base/os.h"
#include "base/output.h"

namespace carafe {
namespace {

struct OpenLog {
  LogOutput output;
  int file = -1;
  std::string path;  // Empty for the standard streams.
  uint64_t size = 0;
  bool has_failed = false;  // Since the last line that was written.
  // Each decoration is as wide as its widest so far.
  std::array<size_t, static_cast<size_t>(Decorator::tags) + 1> widths{};
};

std::mutex mutex;
std::vector<OpenLog> logs;
// A bit for each topic that an output has, apart from those that are kept in flags.
std::atomic<uint32_t> logged_topics;
int64_t start_nanos = 0;

// %t stays as it is, unless there is a text for it.
std::string expand(std::string_view pattern, std::string_view time) {
  std::string text;
  while (!pattern.empty()) {
    std::string_view pair = pattern.substr(0, 2);
    bool is_special = pair == "%p" || pair == "%%" || pair == "%t";
    if (pair == "%p") {
      text += std::to_string(getpid());
    } else {
      text += pair == "%t" ? time : pair.substr(0, 1);
    }
    pattern.remove_prefix(is_special ? 2 : 1);
  }
  return text;
}

std::string calendar_text(int64_t epoch_nanos, decltype(localtime_r) split, const char* pattern) {
  std::time_t seconds = epoch_nanos / nanos_per_second;
  std::tm parts{};
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), pattern, split(&seconds, &parts))};
}

std::string iso_time(int64_t epoch, decltype(localtime_r) split) {
  return calendar_text(epoch, split, format("%FT%T.{:03}%z", epoch % nanos_per_second / nanos_per_milli).c_str());
}

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), name.size());
  return name.data();
}

std::string decoration(Decorator decorator, const LogTopicFacts& topic, int64_t time) {
  int64_t uptime = time - start_nanos;
  int64_t epoch = os::epoch_nanos() - (os::monotonic_nanos() - time);
  switch (decorator) {
    case Decorator::time: return iso_time(epoch, localtime_r);
    case Decorator::utc_time: return iso_time(epoch, gmtime_r);
    case Decorator::uptime: return format("{:.3f}s", static_cast<double>(uptime) / nanos_per_second);
    case Decorator::time_millis: return format("{}ms", epoch / nanos_per_milli);
    case Decorator::uptime_millis: return format("{}ms", uptime / nanos_per_milli);
    case Decorator::time_nanos: return format("{}ns", time);
    case Decorator::uptime_nanos: return format("{}ns", uptime);
    case Decorator::host_name: return host_name();
    case Decorator::process_id: return std::to_string(getpid());
    case Decorator::thread_id: return std::to_string(gettid());
    case Decorator::level: return std::string(log_level_names[static_cast<size_t>(topic.level)]);
    case Decorator::tags: return topic.tags;
  }
  UNREACHABLE();
}

// The first of PATH.0, PATH.1 and so on that is free, or else the oldest.
std::string next_older_file(const OpenLog& log) {
  std::string oldest;
  std::pair<int64_t, int64_t> oldest_time{INT64_MAX, 0};
  for (uint64_t number = 0; number < log.output.file_count; number++) {
    std::string path = format("{}.{:0{}}", log.path, number, std::to_string(log.output.file_count - 1).size());
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) return path;
    if (decltype(oldest_time) time{status.st_mtim.tv_sec, status.st_mtim.tv_nsec}; time < oldest_time) {
      oldest_time = time;
      oldest = path;
    }
  }
  return oldest;
}

// If it fails, the log keeps the file that it had.
bool start_file(OpenLog& log) {
  struct stat status{};
  bool exists = lstat(log.path.c_str(), &status) == 0;
  if (log.output.file_count > 0 && exists && S_ISREG(status.st_mode)) {
    if (std::rename(log.path.c_str(), next_older_file(log).c_str()) != 0) return false;
  } else if (exists && log.file >= 0) {
    return false;  // A link or a device, such as /dev/stdout, is never rotated.
  }
  const int emptying = exists && !S_ISREG(status.st_mode) ? 0 : O_TRUNC;
  int file = open(log.path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | emptying, 0666);
  if (file < 0) return false;
  if (log.file >= 0) close(log.file);
  log.file = file;
  log.size = 0;
  return true;
}

std::optional<std::string> open_log(OpenLog& log) {
  const std::string& name = log.output.name;
  size_t equals = name.find('=');
  if (equals == std::string::npos) {
    log.file = name == "stdout" ? STDOUT_FILENO : STDERR_FILENO;
    return std::nullopt;
  }
  log.path = expand(name.substr(equals + 1), calendar_text(os::epoch_nanos(), localtime_r, "%F_%H-%M-%S"));
  if (start_file(log)) return std::nullopt;
  return format("Error opening log file '{}': {}", log.path, std::strerror(errno));
}

// The program goes on, and so does the log once there is room again.
void write_line(OpenLog& log, std::string_view line) {
  bool is_written = write_all(log.file, line);
  if (!std::exchange(log.has_failed, !is_written) && !is_written && !log.path.empty()) {
    print_error("Could not write log file '{}': {}\n", log.path, std::strerror(errno));
  }
  log.size += is_written ? line.size() : 0;
  if (!log.path.empty() && log.output.file_size > 0 && log.size >= log.output.file_size) start_file(log);
}

bool* flag_of(LogTopic topic, Flags& settings) {
  if (topic == LogTopic::gc) return &settings.print_gc;
  return topic == LogTopic::class_load ? &settings.trace_class_loading : nullptr;
}

LogOutputs copy_outputs() {
  LogOutputs outputs;
  for (const OpenLog& log : logs) outputs.push_back(log.output);
  return outputs;
}

}  // namespace

bool& LogOutput::selection(LogTopic topic, Flags& settings) {
  bool* flag = name == "stdout" ? flag_of(topic, settings) : nullptr;
  return flag ? *flag : topics[static_cast<size_t>(topic)];
}

std::optional<std::string> change_logs(FunctionRef<std::optional<std::string>(LogOutputs&)> change) {
  std::scoped_lock lock(mutex);
  if (logs.empty()) start_nanos = os::monotonic_nanos();
  LogOutputs outputs = copy_outputs();
  if (std::optional<std::string> error = change(outputs)) return error;
  for (const size_t earlier = logs.size(); logs.size() < outputs.size();) {
    OpenLog log{.output = outputs[logs.size()]};
    if (std::optional<std::string> error = open_log(log)) {
      for (; logs.size() > earlier; logs.pop_back()) {
        if (!logs.back().path.empty()) close(logs.back().file);
      }
      return error;
    }
    logs.push_back(std::move(log));
  }
  uint32_t topics = 0;
  for (size_t i = 0; i < logs.size(); i++) {
    logs[i].output = outputs[i];
    for (size_t topic = 0; topic < log_topics.size(); topic++) topics |= outputs[i].topics[topic] ? 1U << topic : 0;
  }
  logged_topics = topics;
  return std::nullopt;
}

LogOutputs log_outputs() {
  std::scoped_lock lock(mutex);
  return copy_outputs();
}

void rotate_logs() {
  std::scoped_lock lock(mutex);
  for (OpenLog& log : logs) {
    if (!log.path.empty() && log.output.file_count > 0) start_file(log);
  }
}

bool is_logged(LogTopic topic) {
  const bool* flag = flag_of(topic, flags);
  return (logged_topics.load(std::memory_order_relaxed) >> static_cast<int>(topic) & 1) != 0 || (flag && *flag);
}

void log_line(LogTopic topic, std::string_view text, std::optional<int64_t> time) {
  std::scoped_lock lock(mutex);
  int64_t moment = time.value_or(os::monotonic_nanos());
  for (OpenLog& log : logs) {
    if (!log.output.selection(topic, flags)) continue;
    std::string line;
    for (Decorator decorator : log.output.decorators) {
      std::string word = decoration(decorator, log_topics[static_cast<size_t>(topic)], moment);
      size_t& width = log.widths[static_cast<size_t>(decorator)];
      width = std::max(width, word.size());
      line += format("[{:{}}]", word, width);
    }
    write_line(log, format("{}{}{}\n", line, line.empty() ? "" : " ", on_one_line(text)));
  }
}

std::string with_process_id(std::string_view pattern) { return expand(pattern, "%t"); }

std::string local_time_text() { return iso_time(os::epoch_nanos(), localtime_r); }

}  // namespace carafe
