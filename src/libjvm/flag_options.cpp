#include "libjvm/flag_options.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/format.h"
#include "libjvm/hotspot_flags.h"
#include "runtime/vm_flags.h"

namespace carafe {
namespace {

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
  if (!real || *real < 0 || *real > 100) return false;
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

template <typename T>
FlagOutcome assign(std::string_view setting, T& value) {
  size_t equals = setting.find('=');
  if constexpr (std::is_same_v<T, flag_type::Switch>) {
    if (!has_sign(setting)) return FlagOutcome::needs_sign;
    if (equals != std::string_view::npos) return FlagOutcome::bad_value;
    value = setting[0] == '+';
  } else {
    if (has_sign(setting)) return FlagOutcome::takes_no_sign;
    if (equals == std::string_view::npos || !parse_value(setting.substr(equals + 1), value)) {
      return FlagOutcome::bad_value;
    }
  }
  return FlagOutcome::set;
}

template <typename T>
FlagOutcome check_only(std::string_view setting) {
  T discarded{};
  FlagOutcome outcome = assign(setting, discarded);
  return outcome == FlagOutcome::set ? FlagOutcome::meaningless : outcome;
}

}  // namespace

std::string_view flag_name_of(std::string_view setting) {
  if (has_sign(setting)) setting.remove_prefix(1);
  return setting.substr(0, setting.find('='));
}

FlagOutcome apply_flag(Flags& flags, std::string_view setting) {
  std::string_view wanted = flag_name_of(setting);
  FlagOutcome outcome = FlagOutcome::unknown;
  for_each_flag(flags, [&](std::string_view name, auto& value) __attribute__((noinline)) {
    if (name == wanted) outcome = assign(setting, value);
  });
  if (outcome != FlagOutcome::unknown) return outcome;
  std::optional<FlagKind> kind = kind_of_hotspot_flag(wanted);
  if (!kind) return FlagOutcome::unknown;
  if (kind == FlagKind::switch_) return check_only<flag_type::Switch>(setting);
  return kind == FlagKind::number ? check_only<AnyNumber>(setting) : check_only<flag_type::Text>(setting);
}

std::optional<uint64_t> parse_size(std::string_view text) {
  bool is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  uint64_t size = 0;
  const char* end = text.data() + text.size();
  auto [rest, error] = std::from_chars(text.data() + (is_hexadecimal ? 2 : 0), end, size, is_hexadecimal ? 16 : 10);
  if (error != std::errc{}) return std::nullopt;
  if (rest == end) return size;
  size_t unit = std::string_view("kKmMgGtT").find(*rest);
  if (unit == std::string_view::npos || rest + 1 != end) return std::nullopt;
  if (__builtin_mul_overflow(size, uint64_t{1} << (10 * ((unit / 2) + 1)), &size)) return std::nullopt;
  return size;
}

std::string describe_flags() {
  std::string text = "[Global flags]\n";
  for (const FlagValue& flag : flag_values()) {
    text += format("{:>9} {:<40} = {:<30} {:>20} {}\n", flag.type, flag.name, flag.value, "{product}",
                   flag.is_given ? "{command line}" : "{default}");
  }
  return text;
}

std::string describe_chosen_flags() {
  constexpr std::string_view always_shown[] = {"InitialHeapSize", "MaxHeapSize", "UseCompressedOops"};
  std::string text;
  for (const FlagValue& flag : flag_values()) {
    if (!flag.is_given && std::count(std::begin(always_shown), std::end(always_shown), flag.name) == 0) continue;
    text += flag.type == "bool" ? format("-XX:{}{} ", flag.value == "true" ? '+' : '-', flag.name)
                                : format("-XX:{}={} ", flag.name, flag.value);
  }
  return text;
}

}  // namespace carafe
