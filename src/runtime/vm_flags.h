// The flags as start scripts, tools and the management beans see them: the rows of base/flags.def, and HotSpot's other
// flags, which have no effect. Any thread may call these functions.
#pragma once

#include <optional>
#include <string_view>

#include "base/flags.h"

namespace carafe {

enum class FlagOrigin : uint8_t { default_, command_line, environment, config_file, management, ergonomic, attach };

struct FlagValue {
  std::string_view name;
  std::string_view type;  // HotSpot's word: "bool", "intx", "size_t", "double", "ccstr" or "ccstrlist".
  std::string value;
  bool is_given = false;  // By an option or a tool.
  FlagOrigin origin = FlagOrigin::default_;
  bool is_manageable = false;
  std::string_view help;  // Empty for a flag that has no effect.
};

// Sorted by name. A flag without effect shows what it was given, or else zero; one that programs read to learn how
// objects are laid out always shows what is true of Carafe. HotSpot's locked flags are left out unless they were given.
std::vector<FlagValue> flag_values();
std::optional<FlagValue> find_flag(std::string_view name);
// As they are when no option is given, with all of HotSpot's.
std::vector<FlagValue> default_flag_values();
// Of such a flag about layout.
std::optional<std::string> fixed_value_of(std::string_view name);

// An option that was accepted.
struct FlagSetting {
  std::string name;
  std::string value;
  FlagOrigin origin;
};

void remember_settings(std::vector<FlagSetting> given);

// A switch takes "true", "false", "1" or "0". Returns what is wrong, if anything.
std::optional<std::string> set_manageable_flag(std::string_view name, std::string_view value, FlagOrigin origin);

// "-XX:+Name" or "-XX:Name=value".
std::string as_option(const FlagValue& flag);
// In the layout of HotSpot's -XX:+PrintFlagsFinal.
std::string describe_flags(const std::vector<FlagValue>& values = flag_values());
// As options: the flags that were given, the heap's sizes, and the references' width.
std::string describe_chosen_flags();

}  // namespace carafe
