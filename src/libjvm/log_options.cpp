#include "libjvm/log_options.h"

#include <algorithm>

#include "libjvm/flag_options.h"

namespace carafe {
namespace {

using Parts = std::vector<std::string_view>;
using Error = std::optional<std::string>;

// By Decorator: the long name and the short one.
constexpr std::string_view decorator_names[][2] = {
    {"time", "t"},          {"utctime", "utc"},  {"uptime", "u"},       {"timemillis", "tm"},
    {"uptimemillis", "um"}, {"timenanos", "tn"}, {"uptimenanos", "un"}, {"hostname", "hn"},
    {"pid", "p"},           {"tid", "ti"},       {"level", "l"},        {"tags", "tg"},
};

constexpr uint64_t most_files = 1000;

bool contains(const auto& names, std::string_view name) {
  return std::find(std::begin(names), std::end(names), name) != std::end(names);
}

// Not within double quotes. An empty text has no parts.
Parts split(std::string_view text, char separator) {
  Parts parts;
  bool is_quoted = false;
  for (size_t start = 0, at = 0; !text.empty() && at <= text.size(); at++) {
    if (at == text.size() || (text[at] == separator && !is_quoted)) {
      parts.push_back(text.substr(start, at - start));
      start = at + 1;
    } else if (text[at] == '"') {
      is_quoted = !is_quoted;
    }
  }
  return parts;
}

std::pair<std::string_view, std::string_view> key_and_value(std::string_view text) {
  size_t equals = std::min(text.find('='), text.size());
  return {text.substr(0, equals), text.substr(std::min(equals + 1, text.size()))};
}

// "a+b" takes the topic with just those tags, and "a+b*" any that has them.
bool selects(std::string_view pattern, std::string_view topic_tags) {
  if (pattern == "all") return true;
  bool is_open = pattern.ends_with('*');
  Parts wanted = split(pattern.substr(0, pattern.size() - (is_open ? 1 : 0)), '+');
  Parts tags = split(topic_tags, ',');
  return (is_open || wanted.size() == tags.size()) &&
         std::all_of(wanted.begin(), wanted.end(), [&](std::string_view tag) { return contains(tags, tag); });
}

LogOptionReport select_topics(std::string_view selections, Flags& flags, LogOutput& output) {
  bool asks = false;
  bool gets = false;
  for (std::string_view selection : split(selections.empty() ? "all" : selections, ',')) {
    auto [pattern, level] = key_and_value(selection);
    // Every line of Carafe's has the level "info".
    bool is_on = contains(Parts{"", "trace", "debug", "info"}, level);
    if (!is_on && !contains(Parts{"warning", "error", "off"}, level)) return {.error = format("no level '{}'", level)};
    asks |= is_on;
    for (size_t topic = 0; topic < log_tags.size(); topic++) {
      if (!selects(pattern, log_tags[topic])) continue;
      output.selection(static_cast<LogTopic>(topic), flags) = is_on;
      gets |= is_on;
    }
  }
  return {.asks_in_vain = asks && !gets};
}

LogOutput& output_named(std::string_view given, std::vector<LogOutput>& outputs) {
  std::string name{given.empty() ? "stdout" : given};
  if (name != "stdout" && name != "stderr" && !name.starts_with("file=")) name.insert(0, "file=");
  std::erase(name, '"');
  auto found = std::find_if(outputs.begin(), outputs.end(), [&](LogOutput& output) { return output.name == name; });
  return found != outputs.end() ? *found : outputs.emplace_back(LogOutput{.name = name});
}

Error set_decorators(std::string_view list, LogOutput& output) {
  if (list.empty()) return std::nullopt;
  output.decorators.clear();
  for (std::string_view name : split(list == "none" ? "" : list, ',')) {
    const auto* row = std::find_if(std::begin(decorator_names), std::end(decorator_names),
                                   [&](const auto& names) { return contains(names, name); });
    if (row == std::end(decorator_names)) return format("no decorator '{}'", name);
    output.decorators.push_back(static_cast<Decorator>(row - decorator_names));
  }
  std::sort(output.decorators.begin(), output.decorators.end());
  return std::nullopt;
}

Error set_rotation(std::string_view list, LogOutput& output) {
  for (std::string_view setting : split(list, ',')) {
    auto [key, value] = key_and_value(setting);
    std::optional<uint64_t> number = parse_size(value);
    if (number && key == "filesize") {
      output.file_size = *number;
    } else if (number && key == "filecount" && *number <= most_files) {
      output.file_count = *number;
    } else {
      return format("'{}' is neither filesize=SIZE nor filecount=0 to {}", setting, most_files);
    }
  }
  return std::nullopt;
}

}  // namespace

LogOptionReport apply_log_option(std::string_view text, Flags& flags, std::vector<LogOutput>& outputs) {
  if (text == "async") return {};
  if (text == "disable") {
    for (LogOutput& output : outputs) select_topics("all=off", flags, output);
    return {};
  }
  Parts parts = split(text, ':');
  if (parts.size() > 4) return {.error = "too many colons"};
  parts.resize(4);
  LogOutput& output = output_named(parts[1], outputs);
  if (Error error = set_decorators(parts[2], output)) return {.error = error};
  if (Error error = set_rotation(parts[3], output)) return {.error = error};
  return select_topics(parts[0], flags, output);
}

}  // namespace carafe
