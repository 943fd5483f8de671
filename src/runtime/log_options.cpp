#include "runtime/log_options.h"

#include <algorithm>

#include "base/spelling.h"
#include "base/text.h"
#include "runtime/flag_parsing.h"

namespace carafe {
namespace {

using Parts = std::vector<std::string_view>;
using Error = std::optional<std::string>;

// The tags of HotSpot 17, 21 and 25.
constexpr std::string_view all_tags =
    "add age alloc annotation aot arguments array attach barrier biasedlocking blocks bot breakpoint bytecode cause "
    "cds census class classhisto cleanup codecache compaction compilation condy constantpool constraints container "
    "continuations coops cpu cset data datacreation dcmd decoder defaultmethods deoptimization dependencies director "
    "dump dynamic ergo event exceptions exit fastlock finalizer fingerprint free freelist gc handshake hashtables "
    "heap heapdump humongous ihop iklass indy init inlinecache inlining install interpreter itables jfr jit jmethod "
    "jni jvmci jvmti lambda library link liveness load loader logging malloc map mark marking membername memops "
    "metadata metaspace methodcomparator methodhandles methodtrace mirror mmu module monitorinflation monitormismatch "
    "monitortable native nestmates nmethod nmt normalize numa objecttagging obsolete oldobject oom oopmap oops "
    "oopstorage os owner page pagesize parser patch path perf periodic phases plab placeholders preempt preorder "
    "preview promotion protectiondomain ptrqueue purge record redefine ref refine region reloc remset resolve "
    "safepoint sampling scavenge sealed setting smr stackbarrier stackmap stacktrace stackwalk start startup "
    "startuptime state stats streaming stringdedup stringtable stubs subclass survivor suspend sweep symboltable "
    "system table task thread throttle time timer tlab tracking training trimnative unload unmap unshareable update "
    "valuebasedclasses verification verify vmmutex vmoperation vmthread vtables vtablestubs workgang";

// In the order of Decorator.
constexpr std::string_view decorator_names =
    "time utctime uptime timemillis uptimemillis timenanos uptimenanos hostname pid tid level tags";
constexpr std::string_view short_decorator_names = "t utc u tm um tn un hn p ti l tg";

constexpr uint64_t most_files = 1000;

std::optional<size_t> index_of(const auto& names, std::string_view name) {
  auto found = std::find(names.begin(), names.end(), name);
  return found == names.end() ? std::nullopt : std::optional<size_t>(found - names.begin());
}

std::string refuse(std::string_view kind, std::string_view typed, const auto& names) {
  return format("no {} '{}'{}", kind, typed, did_you_mean(nearest_of(typed, names)));
}

// Tags, levels and decorators may be written in any case.
std::string in_lower_case(std::string_view text) {
  std::string lower(text);
  for (char& each : lower) each = static_cast<char>(each >= 'A' && each <= 'Z' ? each - 'A' + 'a' : each);
  return lower;
}

std::pair<std::string_view, std::string_view> key_and_value(std::string_view text) {
  size_t equals = std::min(text.find('='), text.size());
  return {text.substr(0, equals), text.substr(std::min(equals + 1, text.size()))};
}

// "a+b" takes the topics with just those tags, and "a+b*" any that has them.
struct TagPattern {
  explicit TagPattern(std::string_view text) : is_open(text.ends_with('*') || text == "all") {
    if (text.ends_with('*')) text.remove_suffix(1);
    if (text != "all") tags = split_at(text, '+');
  }

  bool takes(const LogTopicFacts& topic) const {
    Parts present = split_at(topic.tags, ',');
    return (is_open || tags.size() == present.size()) &&
           std::all_of(tags.begin(), tags.end(), [&](std::string_view tag) { return index_of(present, tag); });
  }

  bool is_open;
  Parts tags;
};

LogOptionReport select_topics(std::string_view selections, Flags& flags, LogOutput& output) {
  Parts known_tags = split_at(all_tags, ' ');
  bool asks = false;
  bool gets = false;
  for (std::string_view selection : split_at(selections.empty() ? "all" : selections, ',')) {
    auto [text, level_name] = key_and_value(selection);
    std::optional<size_t> level_index = index_of(log_level_names, level_name.empty() ? "info" : level_name);
    if (!level_index) return {.error = refuse("level", level_name, log_level_names)};
    auto level = static_cast<LogLevel>(*level_index);
    TagPattern pattern(text);
    for (std::string_view tag : pattern.tags) {
      if (!index_of(known_tags, tag)) return {.error = refuse("tag", tag, known_tags)};
    }
    asks |= level <= LogLevel::info;
    for (size_t topic = 0; topic < log_topics.size(); topic++) {
      if (!pattern.takes(log_topics[topic])) continue;
      output.selection(static_cast<LogTopic>(topic), flags) = log_topics[topic].level >= level;
      gets = true;
    }
  }
  return {.asks_in_vain = asks && !gets};
}

// "#2" is the third that describe_logs() lists.
LogOutput& output_named(std::string_view given, LogOutputs& outputs) {
  uint64_t number = parse_size(after(given, "#").value_or("")).value_or(UINT64_MAX);
  if (number < outputs.size()) return outputs[number];
  std::string name{given.empty() ? "stdout" : given};
  if (name != "stdout" && name != "stderr" && !name.starts_with("file=")) name.insert(0, "file=");
  std::erase(name, '"');
  auto found = std::find_if(outputs.begin(), outputs.end(), [&](LogOutput& output) { return output.name == name; });
  return found != outputs.end() ? *found : outputs.emplace_back(LogOutput{.name = name});
}

Error set_decorators(std::string_view list, LogOutput& output) {
  if (list.empty()) return std::nullopt;
  output.decorators.clear();
  Parts names = split_at(decorator_names, ' ');
  for (std::string_view name : split_at(list == "none" ? "" : list, ',')) {
    std::optional<size_t> index = index_of(names, name);
    if (!index) index = index_of(split_at(short_decorator_names, ' '), name);
    if (!index) return refuse("decorator", name, names);
    std::erase(output.decorators, static_cast<Decorator>(*index));
    output.decorators.push_back(static_cast<Decorator>(*index));
  }
  std::sort(output.decorators.begin(), output.decorators.end());
  return std::nullopt;
}

Error set_output_options(std::string_view list, LogOutput& output) {
  const Names keys{"filesize", "filecount", "foldmultilines"};
  for (std::string_view setting : split_at(list, ',')) {
    auto [key, value] = key_and_value(setting);
    if (!is_among(key, keys)) return refuse("output option", key, keys);
    if (key == "foldmultilines") continue;  // No message has more than one line.
    std::optional<uint64_t> number = parse_size(value);
    if (!number) return format("'{}' is no number{}", value, did_you_mean(respell_size(value)));
    if (key == "filecount" && *number > most_files) return format("filecount may be at most {}", most_files);
    (key == "filesize" ? output.file_size : output.file_count) = *number;
  }
  return std::nullopt;
}

std::string selection_of(const LogTopicFacts& topic) {
  std::string tags = topic.tags;
  std::replace(tags.begin(), tags.end(), ',', '+');
  return format("{}={}", tags, log_level_names[static_cast<size_t>(topic.level)]);
}

}  // namespace

LogOptionReport apply_log_option(std::string_view text, Flags& flags, LogOutputs& outputs) {
  if (is_among(text, {"async", "async:drop", "async:stall"})) return {};
  if (text == "disable") {
    for (LogOutput& output : outputs) select_topics("all=off", flags, output);
    return {};
  }
  Parts parts = split_at(text, ':');
  if (parts.size() > 4) return {.error = "too many colons"};
  parts.resize(4);
  LogOutput& output = output_named(parts[1], outputs);
  if (Error error = set_decorators(in_lower_case(parts[2]), output)) return {.error = error};
  if (Error error = set_output_options(parts[3], output)) return {.error = error};
  return select_topics(in_lower_case(parts[0]), flags, output);
}

std::optional<std::string> reconfigure_log(std::string_view text) {
  return change_logs([&](LogOutputs& outputs) { return apply_log_option(text, flags, outputs).error; });
}

std::string describe_logs() {
  std::string text = "Log output configuration:\n";
  Parts names = split_at(decorator_names, ' ');
  for (int number = 0; LogOutput& output : log_outputs()) {
    text += format(" #{}: {} all=off", number++, output.name);
    for (size_t topic = 0; topic < log_topics.size(); topic++) {
      if (output.selection(static_cast<LogTopic>(topic), flags)) text += ',' + selection_of(log_topics[topic]);
    }
    for (char separator = ' '; Decorator decorator : output.decorators) {
      text += format("{}{}", std::exchange(separator, ','), names[static_cast<size_t>(decorator)]);
    }
    if (output.decorators.empty()) text += " none";
    if (output.name.starts_with("file="))
      text += format(" filecount={},filesize={}", output.file_count, output.file_size);
    text += '\n';
  }
  return text;
}

std::string log_help() {
  std::string topics;
  for (const LogTopicFacts& topic : log_topics) topics += format("  {:<20} {}\n", selection_of(topic), topic.subject);
  return format(R"(-Xlog Usage: -Xlog[:[selections][:[output][:[decorators][:output-options]]]]

Selections are separated by commas. Each is tag[+tag...][*][=level], or 'all'. With *, lines that have more tags match too.
Carafe logs these, and accepts HotSpot's other tags:
{}
Available log levels:
  off, trace, debug, info (the default), warning, error

Available log decorators, by default uptime,level,tags:
  {}, or none

Available log outputs:
  stdout (the default), stderr, or file=PATH, in which %p is the process and %t the time of starting

Output options for a file:
  filesize=SIZE    It is rotated at that size, by default 20m; 0 never rotates it.
  filecount=COUNT  So many older files are kept, by default 5; 0 keeps none, and each run overwrites the file.

-Xlog:disable undoes the -Xlog options before it.

Example: -Xlog:gc*,safepoint:file=gc-%p.log:utctime,level,tags:filecount=3,filesize=10m
)",
                topics, decorator_names);
}

}  // namespace carafe
