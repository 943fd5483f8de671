#include "base/log.h"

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

namespace carafe {
namespace {

constexpr int64_t nanos_per_milli = 1'000'000;
constexpr int64_t nanos_per_second = 1'000'000'000;

struct OpenLog {
  LogOutput output;
  std::FILE* stream = nullptr;
  std::string path;  // Empty for the standard streams.
  uint64_t size = 0;
};

std::mutex mutex;
std::vector<OpenLog> logs;
int64_t start_nanos = 0;

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string calendar_text(int64_t epoch_nanos, decltype(localtime_r) split, const char* pattern) {
  std::time_t seconds = epoch_nanos / nanos_per_second;
  std::tm parts{};
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), pattern, split(&seconds, &parts))};
}

std::string iso_time(decltype(localtime_r) split) {
  int64_t now = os::epoch_nanos();
  return calendar_text(now, split, format("%FT%T.{:03}%z", now % nanos_per_second / nanos_per_milli).c_str());
}

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), name.size());
  return name.data();
}

std::string decoration(Decorator decorator, LogTopic topic) {
  int64_t uptime = os::monotonic_nanos() - start_nanos;
  switch (decorator) {
    case Decorator::time: return iso_time(localtime_r);
    case Decorator::utc_time: return iso_time(gmtime_r);
    case Decorator::uptime: return format("{:.3f}s", static_cast<double>(uptime) / nanos_per_second);
    case Decorator::time_millis: return format("{}ms", os::epoch_nanos() / nanos_per_milli);
    case Decorator::uptime_millis: return format("{}ms", uptime / nanos_per_milli);
    case Decorator::time_nanos: return format("{}ns", start_nanos + uptime);
    case Decorator::uptime_nanos: return format("{}ns", uptime);
    case Decorator::host_name: return host_name();
    case Decorator::process_id: return std::to_string(getpid());
    case Decorator::thread_id: return std::to_string(gettid());
    case Decorator::level: return "info";
    case Decorator::tags: return std::string(log_tags[static_cast<size_t>(topic)]);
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

// If it fails, the log keeps the stream that it had.
bool start_file(OpenLog& log) {
  struct stat status{};
  if (log.output.file_count > 0 && lstat(log.path.c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
    if (std::rename(log.path.c_str(), next_older_file(log).c_str()) != 0) return false;
  } else if (log.stream) {
    return false;  // Such as /dev/stdout, which opening again would empty.
  }
  std::FILE* stream = std::fopen(log.path.c_str(), "we");
  if (!stream) return false;
  if (log.stream) std::fclose(log.stream);
  log.stream = stream;
  log.size = 0;
  return true;
}

}  // namespace

bool& LogOutput::selection(LogTopic topic, Flags& settings) {
  if (name == "stdout" && topic == LogTopic::gc) return settings.print_gc;
  if (name == "stdout" && topic == LogTopic::class_load) return settings.trace_class_loading;
  return topics[static_cast<size_t>(topic)];
}

std::optional<std::string> open_logs(std::vector<LogOutput> outputs) {
  start_nanos = os::monotonic_nanos();
  for (LogOutput& output : outputs) {
    OpenLog& log = logs.emplace_back(OpenLog{.output = std::move(output)});
    const std::string& name = log.output.name;
    if (size_t equals = name.find('='); equals == std::string::npos) {
      log.stream = name == "stdout" ? stdout : stderr;
    } else {
      log.path = replace_all(with_process_id(name.substr(equals + 1)), "%t",
                             calendar_text(os::epoch_nanos(), localtime_r, "%F_%H-%M-%S"));
      if (!start_file(log)) return format("Error opening log file '{}': {}", log.path, std::strerror(errno));
    }
  }
  return std::nullopt;
}

bool is_logged(LogTopic topic) {
  return std::any_of(logs.begin(), logs.end(), [&](OpenLog& log) { return log.output.selection(topic, flags); });
}

void log_line(LogTopic topic, std::string_view text) {
  std::scoped_lock lock(mutex);
  for (OpenLog& log : logs) {
    if (!log.output.selection(topic, flags)) continue;
    std::string line;
    for (Decorator decorator : log.output.decorators) line += format("[{}]", decoration(decorator, topic));
    line += format("{}{}\n", line.empty() ? "" : " ", text);
    write_text(log.stream, "{}", fmt::make_format_args(line));
    log.size += line.size();
    if (!log.path.empty() && log.output.file_size > 0 && log.size >= log.output.file_size) start_file(log);
  }
}

std::string with_process_id(std::string pattern) {
  return replace_all(std::move(pattern), "%p", std::to_string(getpid()));
}

}  // namespace carafe
