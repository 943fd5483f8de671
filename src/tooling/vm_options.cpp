// HotSpotDiagnosticMXBean.getVMOption() and setVMOption().
#include <algorithm>
#include <cstdlib>

#include "runtime/reflection.h"
#include "runtime/strings.h"
#include "runtime/vm_flags.h"
#include "tooling/management.h"
#include "tooling/monitoring.h"
#include "tooling/text.h"

namespace carafe::management {
namespace {

VmOption::Origin origin_of(const FlagValue& flag) {
  switch (flag.origin) {
    case FlagOrigin::default_: return VmOption::Origin::default_;
    case FlagOrigin::command_line: return VmOption::Origin::command_line;
    case FlagOrigin::environment: return VmOption::Origin::environment;
    case FlagOrigin::config_file: return VmOption::Origin::config_file;
    case FlagOrigin::management: return VmOption::Origin::management;
    case FlagOrigin::ergonomic: return VmOption::Origin::ergonomic;
    case FlagOrigin::attach: return VmOption::Origin::attach;
  }
  UNREACHABLE();
}

std::string text_of(const FlagValue& flag, jvalue value) {
  if (flag.type == "bool") return value.z != 0 ? "true" : "false";
  if (flag.type.starts_with("ccstr")) return standard_utf8(to_modified_utf8(resolve_handle<String>(value.l)));
  return flag.type == "double" ? format("{}", value.d) : format("{}", value.j);
}

Result<VmOption> describe(Thread& thread, const FlagValue& flag) {
  VmOption option{.name = make_local_handle(thread, TRY(make_string(thread, flag.name))),
                  .origin = origin_of(flag),
                  .is_writeable = flag.is_manageable,
                  .is_external = flag.is_manageable};
  if (flag.type == "bool") {
    option.type = VmOption::Type::boolean;
    option.value.z = flag.value == "true" ? JNI_TRUE : JNI_FALSE;
  } else if (flag.type.starts_with("ccstr")) {
    option.type = VmOption::Type::string;
    option.value.l = make_local_handle(thread, TRY(make_string(thread, flag.value)));
  } else if (flag.type == "double") {
    option.type = VmOption::Type::double_;
    option.value.d = std::strtod(flag.value.c_str(), nullptr);
  } else {
    option.type = VmOption::Type::long_;
    option.value.j = std::strtoll(flag.value.c_str(), nullptr, 10);
  }
  return option;
}

}  // namespace

int64_t vm_option_count() { return static_cast<int64_t>(flag_values().size()); }

Result<Ref<ObjectArray>> vm_option_names(Thread& thread) {
  std::vector<FlagValue> options = flag_values();
  return make_array<String>(thread, options.size(), [&](int32_t i) { return make_string(thread, options[i].name); });
}

Result<int32_t> describe_vm_options(Thread& thread, Handle<ObjectArray> names, VmOption* options, int32_t count) {
  std::vector<FlagValue> all = flag_values();
  int32_t found = 0;
  for (int32_t i = 0; i < std::min(count, names ? names->length() : static_cast<int32_t>(all.size())); i++) {
    auto option = all.begin();
    if (names) {
      std::string name = to_modified_utf8(names->get<String>(i));
      option = std::find_if(all.begin(), all.end(), [&](const FlagValue& known) { return known.name == name; });
    } else {
      option += i;
    }
    if (option == all.end()) continue;
    options[i] = TRY(describe(thread, *option));
    found++;
  }
  return found;
}

// The library has checked that the option exists and that the value has its type.
Result<void> set_vm_option(Thread& thread, Ref<String> name, jvalue value) {
  const FlagValue flag = *find_flag(to_modified_utf8(name));
  const std::optional<std::string> error = change_flag(flag.name, text_of(flag, value), FlagOrigin::management);
  if (error) return thread.raise<IllegalArgumentException>("{}", *error);
  return {};
}

}  // namespace carafe::management
