#include "runtime/vm_flags.h"

#include <algorithm>
#include <mutex>

#include "base/text.h"
#include "heap/settings.h"
#include "machine/cpu_features.h"
#include "runtime/flag_parsing.h"
#include "runtime/hotspot_flags.h"
#include "runtime/vm.h"

namespace carafe {
namespace {

// Guards the settings, and the flags that tools may change.
std::mutex mutex;
std::vector<FlagSetting> settings;

bool is_manageable(std::string_view name) {
  return starts_with_any(name, {"HeapDump"}) ||
         is_among(name, {"FullGCHeapDumpLimit", "G1PeriodicGCInterval", "G1PeriodicGCSystemLoadThreshold",
                         "MaxHeapFreeRatio", "MinHeapFreeRatio", "PrintClassHistogram", "PrintConcurrentLocks",
                         "ShowCodeDetailsInExceptionMessages", "SoftMaxHeapSize"});
}

FlagValue shown(flag_type::Switch value) { return {.type = "bool", .value = value ? "true" : "false"}; }
FlagValue shown(flag_type::Number value) { return {.type = "intx", .value = std::to_string(value)}; }
FlagValue shown(flag_type::Bytes value) { return {.type = "size_t", .value = std::to_string(value)}; }
FlagValue shown(flag_type::Percent value) { return {.type = "double", .value = std::to_string(value)}; }
FlagValue shown(const flag_type::Text& value) { return {.type = "ccstr", .value = value}; }

FlagValue shown(const flag_type::Texts& values) {
  std::string text;
  for (const std::string& value : values) text += (text.empty() ? "" : " ") + value;
  return {.type = "ccstrlist", .value = text};
}

FlagValue zero_of(FlagKind kind) {
  if (kind == FlagKind::switch_) return shown(false);
  if (kind == FlagKind::number) return shown(flag_type::Number{0});
  return kind == FlagKind::real ? shown(0.0) : shown(flag_type::Text{});
}

std::vector<FlagValue> values_in(const Flags& source) {
  std::vector<FlagValue> rows;
  auto add = [&](std::string_view name, FlagValue row, std::string_view help) {
    row.name = name;
    row.help = help;
    row.is_manageable = is_manageable(name);
    if (help.empty()) row.value = fixed_value_of(name).value_or(row.value);
    rows.push_back(std::move(row));
  };
  for_each_flag(source, [&](const char* name, const auto& value, const char* help)
                            __attribute__((noinline)) { add(name, shown(value), help); });
  for_each_hotspot_flag([&](const HotSpotFlag& flag) { add(flag.name, zero_of(flag.kind), ""); });
  // Of two with one name, the one that has an effect comes first, and stays.
  std::ranges::sort(rows, {}, [](const FlagValue& row) { return std::pair(row.name, row.help.empty()); });
  rows.erase(std::ranges::unique(rows, {}, &FlagValue::name).begin(), rows.end());
  return rows;
}

void show_setting(FlagValue& row, const FlagSetting& setting) {
  row.is_given = true;
  row.origin = setting.origin;
  if (!row.help.empty() || fixed_value_of(row.name)) return;
  // Libraries draw conclusions from a feature that reads as on.
  if (row.name.starts_with("Use") || row.name.starts_with("Enable")) return;
  std::optional<uint64_t> size = row.type == "intx" ? parse_size(setting.value) : std::nullopt;
  row.value = size ? std::to_string(*size) : setting.value;
}

// The flags themselves only set bounds, so that stored code has the same keys on every processor.
Flags within_processor(Flags bounds) {
  using enum CpuFeature;
  constexpr int64_t narrowest_vector = 16;
  const int64_t avx_level = has_cpu_feature(avx512) ? 3 : has_cpu_feature(avx2) ? 2 : 0;
  if (bounds.avx_level != 1) bounds.avx_level = avx_level;
  bounds.max_vector_size = std::min(bounds.max_vector_size, narrowest_vector << std::max<int64_t>(avx_level - 1, 0));
  bounds.use_aes = has_cpu_feature(aes);
  bounds.use_sha = has_cpu_feature(sha);
  bounds.use_carryless_multiplication = has_cpu_feature(clmul);
  return bounds;
}

// Libraries choose their algorithms by these.
std::optional<std::string> processor_fact(std::string_view name) {
  constexpr std::pair<std::string_view, CpuFeature> instructions[] = {{"UseFMA", CpuFeature::fma},
                                                                      {"UsePopCountInstruction", CpuFeature::popcnt},
                                                                      {"UseBMI1Instructions", CpuFeature::bmi1},
                                                                      {"UseBMI2Instructions", CpuFeature::bmi2}};
  for (auto [flag, feature] : instructions) {
    if (name == flag) return has_cpu_feature(feature) ? "true" : "false";
  }
  if (name == "UseSSE") return has_cpu_feature(CpuFeature::sse4_1) ? "4" : "2";
  return std::nullopt;
}

std::vector<FlagValue> current_values() {
  std::vector<FlagValue> defaults = default_flag_values();
  std::scoped_lock lock(mutex);
  std::vector<FlagValue> rows = values_in(within_processor(flags));
  for (size_t i = 0; i < rows.size(); i++) {
    rows[i].value = processor_fact(rows[i].name).value_or(rows[i].value);
    if (rows[i].value != defaults[i].value) rows[i].origin = FlagOrigin::ergonomic;
  }
  for (const FlagSetting& setting : settings) {
    show_setting(*std::ranges::lower_bound(rows, std::string_view(setting.name), {}, &FlagValue::name), setting);
  }
  return rows;
}

std::string_view category_of(const FlagValue& flag) {
  if (flag.is_manageable) return "{manageable}";
  return flag.help.empty() && !fixed_value_of(flag.name) ? "{ignored product}" : "{product}";
}

}  // namespace

std::optional<std::string> fixed_value_of(std::string_view name) {
  if (is_among(name, {"UseCompressedClassPointers", "CompactStrings", "UseTLAB"})) return "true";
  if (name == "ObjectAlignmentInBytes") return std::to_string(object_alignment);
  if (name == "G1HeapRegionSize") return std::to_string(heap::region_size);
  // Exceptions from hot code keep their traces.
  if (name == "OmitStackTraceInFastThrow") return "false";
  return std::nullopt;
}

std::vector<FlagValue> default_flag_values() { return values_in(Flags{}); }

std::vector<FlagValue> flag_values() {
  std::vector<FlagValue> rows = current_values();
  std::vector<std::string_view> locked;
  for_each_hotspot_flag([&](const HotSpotFlag& flag) {
    if (!flag.is_product) locked.push_back(flag.name);
  });
  std::ranges::sort(locked);
  std::erase_if(rows, [&](const FlagValue& row) {
    return row.help.empty() && !row.is_given && std::ranges::binary_search(locked, row.name);
  });
  return rows;
}

std::optional<FlagValue> find_flag(std::string_view name) {
  std::vector<FlagValue> rows = flag_values();
  auto found = std::ranges::find(rows, name, &FlagValue::name);
  return found == rows.end() ? std::nullopt : std::optional(*found);
}

void remember_settings(std::vector<FlagSetting> given) { settings = std::move(given); }

std::optional<std::string> set_manageable_flag(std::string_view name, std::string_view value, FlagOrigin origin) {
  std::optional<FlagValue> flag = find_flag(name);
  if (!flag) return format("flag {} does not exist", name);
  if (!flag->is_manageable) return format("flag '{}' cannot be changed", name);
  std::string setting = format("{}={}", name, value);
  if (flag->type == "bool") {
    if (!is_among(value, {"true", "false", "1", "0"})) return "flag value must be a boolean (1/0 or true/false)";
    setting = format("{}{}", is_among(value, {"true", "1"}) ? '+' : '-', name);
  }
  std::scoped_lock lock(mutex);
  FlagOutcome outcome = apply_flag(flags, setting);
  if (outcome > FlagOutcome::has_no_effect) return explain_refusal(setting, outcome);
  if (outcome == FlagOutcome::has_no_effect) warn(format("Setting {} has no effect", name));
  std::erase_if(settings, [&](const FlagSetting& earlier) { return earlier.name == name; });
  settings.push_back({.name = std::string(name), .value = std::string(flag_value_of(setting)), .origin = origin});
  return std::nullopt;
}

std::string as_option(const FlagValue& flag) {
  if (flag.type != "bool") return format("-XX:{}={}", flag.name, flag.value);
  return format("-XX:{}{}", flag.value == "true" ? '+' : '-', flag.name);
}

std::string describe_flags(const std::vector<FlagValue>& values) {
  std::vector<std::string_view> origins =
      split_at("default,command line,environment,config file,management,ergonomic,attach", ',');
  std::string text = "[Global flags]\n";
  for (const FlagValue& flag : values) {
    text += format("{:>9} {:<40} = {:<30} {:>20} {{{}}}\n", flag.type, flag.name, flag.value, category_of(flag),
                   origins[static_cast<size_t>(flag.origin)]);
  }
  return text;
}

std::string describe_chosen_flags() {
  std::string text;
  for (const FlagValue& flag : flag_values()) {
    if (flag.is_given || is_among(flag.name, {"InitialHeapSize", "MaxHeapSize", "UseCompressedOops"})) {
      text += as_option(flag) + ' ';
    }
  }
  return text;
}

}  // namespace carafe
