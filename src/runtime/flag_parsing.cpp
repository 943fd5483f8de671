#include "runtime/flag_parsing.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/bits.h"
#include "base/format.h"
#include "base/spelling.h"
#include "base/text.h"
#include "object/header.h"
#include "runtime/compile_commands.h"
#include "runtime/hotspot_flags.h"

namespace carafe {
namespace {

constexpr std::string_view units = "kKmMgGtT";

bool parse_value(std::string_view text, flag_type::Bytes& value) {
  std::optional<uint64_t> size = parse_size(text);
  if (size) value = *size;
  return size.has_value();
}

bool parse_value(std::string_view text, flag_type::Number& value) {
  bool is_negative = text.starts_with('-');
  std::optional<uint64_t> size = parse_size(text.substr(is_negative ? 1 : 0));
  if (!size || *size > INT64_MAX) return false;
  value = static_cast<int64_t>(is_negative ? -*size : *size);
  return true;
}

// std::from_chars would bring its large tables into the library.
std::optional<double> parse_real(std::string_view text) {
  std::string copy{text};
  char* end = nullptr;
  double value = std::strtod(copy.c_str(), &end);
  return !copy.empty() && *end == '\0' && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

bool parse_value(std::string_view text, flag_type::Percent& value) {
  std::optional<double> real = parse_real(text);
  if (!real) return false;
  value = *real;
  return true;
}

bool parse_value(std::string_view text, flag_type::Text& value) {
  value = text;
  return true;
}

bool parse_value(std::string_view text, flag_type::Texts& values) {
  values.emplace_back(text);
  return true;
}

// A number of HotSpot's, whose exact type does not matter here.
struct AnyNumber {};

bool parse_value(std::string_view text, AnyNumber&) { return parse_size(text) || parse_real(text); }

bool has_sign(std::string_view setting) { return setting.starts_with('+') || setting.starts_with('-'); }

// The words from which a flag that takes text has to choose. Empty if any text will do.
std::string_view choices_of(std::string_view name) {
  if (name == "NativeMemoryTracking") return "off summary detail";
  if (name == "AOTMode") return "auto on off record create";
  if (name == "CompilationMode") return "default normal quick-only high-only high-only-quick-internal";
  if (name == "MetaspaceReclaimPolicy") return "balanced aggressive none";
  if (name == "ShenandoahGCHeuristics") return "adaptive static compact aggressive";
  return name == "ShenandoahGCMode" ? "satb iu passive generational" : "";
}

// The nearest right value, which for a right one is itself.
std::string respell_text(std::string_view name, std::string_view value) {
  if (name == "CompileCommand") return respell_compile_command(value);
  if (choices_of(name).empty()) return std::string(value);
  const std::vector<std::string_view> choices = split_at(choices_of(name), ' ');
  if (std::string_view nearest = nearest_of(value, choices); !nearest.empty()) return std::string(nearest);
  std::string all = format("<{}>", choices_of(name));
  std::ranges::replace(all, ' ', '|');
  return all;
}

template <typename T>
FlagOutcome assign(std::string_view setting, T& value) {
  bool has_value = setting.find('=') != std::string_view::npos;
  if constexpr (std::is_same_v<T, flag_type::Switch>) {
    if (!has_sign(setting)) return FlagOutcome::needs_sign;
    if (has_value) return FlagOutcome::bad_value;
    value = setting[0] == '+';
    return FlagOutcome::set;
  } else {
    if (has_sign(setting)) return FlagOutcome::takes_no_sign;
    T changed = value;
    if (!has_value || !parse_value(flag_value_of(setting), changed)) return FlagOutcome::bad_value;
    if constexpr (std::is_same_v<T, flag_type::Text> || std::is_same_v<T, flag_type::Texts>) {
      std::string_view text = flag_value_of(setting);
      if (respell_text(flag_name_of(setting), text) != text) return FlagOutcome::bad_value;
    }
    if constexpr (std::is_signed_v<T>) {
      auto [least, most] = range_of(flag_name_of(setting));
      if (changed < static_cast<T>(least) || changed > static_cast<T>(most)) return FlagOutcome::out_of_range;
    }
    value = std::move(changed);
    return FlagOutcome::set;
  }
}

template <typename T>
FlagOutcome check_only(std::string_view setting) {
  T discarded{};
  FlagOutcome outcome = assign(setting, discarded);
  return outcome == FlagOutcome::set ? FlagOutcome::has_no_effect : outcome;
}

bool is_right(std::string_view setting) {
  Flags scratch;
  return apply_flag(scratch, setting) <= FlagOutcome::has_no_effect;
}

// Among equally near names, one that has an effect wins.
std::string_view nearest_flag(std::string_view typed) {
  NearestSpelling nearest(typed);
  for_each_flag(flags, [&](const char* name, const auto&, const char*) { nearest.consider(name); });
  for_each_hotspot_flag([&](const HotSpotFlag& flag) { nearest.consider(flag.name); });
  return nearest.best();
}

// Empty if no flag has a name like that.
std::string nearest_setting(std::string_view setting) {
  std::string_view typed = flag_name_of(setting);
  // As in "MaxHeapSize:1g".
  std::string_view name = nearest_flag(typed.substr(0, typed.find(':')));
  if (name.empty()) return "";
  std::string value{setting.substr(std::min(setting.find_first_of("=:"), setting.size() - 1) + 1)};
  bool is_off = setting.starts_with('-') || is_among(value, {"false", "False", "FALSE", "0", "off", "no"});
  if (std::string as_switch = format("{}{}", is_off ? '-' : '+', name); is_right(as_switch)) return as_switch;
  if (std::string text = respell_text(name, value); text != value) return format("{}={}", name, text);
  std::string plain = value;
  std::erase(plain, '%');
  std::replace(plain.begin(), plain.end(), ',', '.');
  for (const std::string& guess : {value, respell_size(value), plain}) {
    if (std::string changed = format("{}={}", name, guess); !guess.empty() && is_right(changed)) return changed;
  }
  return format("{}=<{}>", name, is_right(format("{}=text", name)) ? "text" : "number");
}

std::string_view without_sign(std::string_view setting) { return setting.substr(has_sign(setting) ? 1 : 0); }

}  // namespace

std::string_view flag_name_of(std::string_view setting) {
  setting = without_sign(setting);
  return setting.substr(0, setting.find('='));
}

std::string_view flag_value_of(std::string_view setting) {
  if (has_sign(setting)) return setting[0] == '+' ? "true" : "false";
  return setting.substr(std::min(flag_name_of(setting).size() + 1, setting.size()));
}

FlagOutcome apply_flag(Flags& flags, std::string_view setting) {
  std::string_view wanted = flag_name_of(setting);
  FlagOutcome outcome = FlagOutcome::unknown;
  for_each_flag(flags, [&](std::string_view name, auto& value, const char*) __attribute__((noinline)) {
    if (name == wanted) outcome = assign(setting, value);
  });
  if (outcome != FlagOutcome::unknown) return outcome;
  std::optional<HotSpotFlag> flag = find_hotspot_flag(wanted);
  if (!flag) return FlagOutcome::unknown;
  if (flag->kind == FlagKind::switch_) return check_only<flag_type::Switch>(setting);
  return flag->kind == FlagKind::text ? check_only<flag_type::Text>(setting) : check_only<AnyNumber>(setting);
}

std::string explain_refusal(std::string_view setting, FlagOutcome outcome) {
  if (outcome == FlagOutcome::out_of_range) {
    auto [least, most] = range_of(flag_name_of(setting));
    return format("VM option '{}' is outside the allowed range [{} ... {}]", setting, least, most);
  }
  std::string_view fault = "Unrecognized";
  if (outcome == FlagOutcome::needs_sign) fault = "Missing +/- setting for";
  if (outcome == FlagOutcome::takes_no_sign) fault = "Unexpected +/- setting in";
  if (outcome == FlagOutcome::bad_value) fault = "Improperly specified";
  std::string nearest = nearest_setting(setting);
  return format("{} VM option '{}'{}", fault, without_sign(setting),
                did_you_mean(nearest.empty() ? "" : "-XX:" + nearest));
}

FlagRange range_of(std::string_view name) {
  if (name == "ActiveProcessorCount") return {-1, INT32_MAX};
  if (name == "ContendedPaddingWidth") return {0, 8 * kib};
  if (name == "HeapDumpGzipLevel") return {0, 9};
  if (name.ends_with("RAMPercentage") ||
      is_among(name, {"InterpreterProfilePercentage", "TargetSurvivorRatio", "InitiatingHeapOccupancyPercent",
                      "CMSInitiatingOccupancyFraction"})) {
    return {0, 100};
  }
  if (is_among(name, {"ParallelGCThreads", "ConcGCThreads", "ParallelCMSThreads"})) return {0, 1024};
  if (name == "TieredStopAtLevel") return {0, 4};
  if (name == "MaxTenuringThreshold") return {0, header::max_age + 1};
  if (name == "ThreadStackSize") return {0, gib / kib};
  return {
      is_among(name, {"SurvivorRatio", "MaxGCPauseMillis", "MaxRAMFraction", "MinRAMFraction", "InitialRAMFraction"})
          ? 1
          : 0,
      INT32_MAX};
}

std::optional<uint64_t> parse_size(std::string_view text) {
  bool is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  uint64_t size = 0;
  const char* end = text.data() + text.size();
  auto [rest, error] = std::from_chars(text.data() + (is_hexadecimal ? 2 : 0), end, size, is_hexadecimal ? 16 : 10);
  if (error != std::errc{}) return std::nullopt;
  if (rest == end) return size;
  size_t unit = units.find(*rest);
  if (unit == std::string_view::npos || rest + 1 != end) return std::nullopt;
  if (__builtin_mul_overflow(size, uint64_t{1} << (10 * ((unit / 2) + 1)), &size)) return std::nullopt;
  return size;
}

std::string respell_size(std::string_view text) {
  std::string plain{text.substr(std::min(text.find_first_not_of("=: "), text.size()))};
  // Three digits after a comma are a group of thousands.
  size_t comma = plain.find(',');
  if (comma != std::string::npos && plain.find_first_not_of("0123456789", comma + 1) <= comma + 3) plain[comma] = '.';
  std::erase_if(plain, [](char each) { return each == ',' || each == '_' || each == ' '; });
  size_t unit_at = std::min(plain.find_first_not_of("0123456789."), plain.size());
  std::optional<double> number = parse_real(std::string_view(plain).substr(0, unit_at));
  std::string_view suffix = std::string_view(plain).substr(unit_at);
  size_t unit = suffix.empty() ? std::string_view::npos : units.find(suffix[0]);
  bool is_known = unit == std::string_view::npos ? is_among(suffix, {"", "b", "B"})
                                                 : is_among(suffix.substr(1), {"", "b", "B", "i", "iB", "ib"});
  if (!number || !is_known || *number > INT32_MAX) return "";
  if (unit == std::string_view::npos) return format("{}", std::llround(*number));
  if (*number == std::floor(*number)) return format("{}{}", std::llround(*number), units[unit]);
  return format("{}{}", std::llround(*number * kib), units.substr(std::max<size_t>(unit, 2) - 2, unit < 2 ? 0 : 1));
}

}  // namespace carafe
