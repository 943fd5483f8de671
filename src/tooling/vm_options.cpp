// HotSpotDiagnosticMXBean.getVMOption(): Carafe's flags, and true answers for those of HotSpot that libraries read to
// learn the object layout and the collector. None can be changed at run time.
#include <variant>

#include "base/flags.h"
#include "runtime/reflection.h"
#include "runtime/strings.h"
#include "runtime/vm.h"
#include "tooling/management.h"

namespace carafe::management {
namespace {

using Setting = std::variant<bool, std::string, int64_t, double>;

struct Option {
  std::string_view name;
  Setting value;
  bool is_default = true;
};

template <typename T>
Setting setting_of(const T& value) {
  if constexpr (std::is_same_v<T, flag_type::Texts>) {
    std::string lines;
    for (const std::string& line : value) lines += (lines.empty() ? "" : "\n") + line;
    return lines;
  } else if constexpr (std::is_same_v<T, flag_type::Bytes>) {
    return static_cast<int64_t>(value);
  } else {
    return value;
  }
}

template <typename T>
[[gnu::noinline]] void add_flag(std::vector<Option>& options, std::string_view name, const T& value, const T& initial) {
  options.push_back({.name = name, .value = setting_of(value), .is_default = value == initial});
}

std::vector<Option> all_options() {
  std::vector<Option> options{{.name = "ObjectAlignmentInBytes", .value = int64_t{object_alignment}},
                              {.name = "UseCompressedOops", .value = sizeof(HeapReference) < sizeof(void*)}};
  for (const char* name : {"UseCompressedClassPointers", "CompactStrings", "UseTLAB", "UseSerialGC"}) {
    options.push_back({.name = name, .value = true});
  }
  for (const char* name : {"UseParallelGC", "UseG1GC", "UseZGC", "UseShenandoahGC", "ClassUnloading",
                           "HeapDumpOnOutOfMemoryError", "UseBiasedLocking", "UseSharedSpaces"}) {
    options.push_back({.name = name, .value = false});
  }
  const Flags defaults;
#define FLAG(member, name, type, initial, help) add_flag(options, name, flags.member, defaults.member);
#include "base/flags.def"
#undef FLAG
  return options;
}

VmOption::Origin origin_of(const Option& option) {
  bool is_given = std::find(vm.given_flags.begin(), vm.given_flags.end(), option.name) != vm.given_flags.end();
  if (is_given) return VmOption::Origin::command_line;
  return option.is_default ? VmOption::Origin::default_ : VmOption::Origin::ergonomic;
}

Result<VmOption> describe(Thread& thread, const Option& option) {
  VmOption result{.name = make_local_handle(thread, TRY(make_string(thread, option.name))),
                  .origin = origin_of(option)};
  if (const auto* is_on = std::get_if<bool>(&option.value)) {
    result.type = VmOption::Type::boolean;
    result.value.z = static_cast<jboolean>(*is_on);
  } else if (const auto* text = std::get_if<std::string>(&option.value)) {
    result.type = VmOption::Type::string;
    result.value.l = make_local_handle(thread, TRY(make_string(thread, *text)));
  } else if (const auto* number = std::get_if<int64_t>(&option.value)) {
    result.type = VmOption::Type::long_;
    result.value.j = *number;
  } else {
    result.type = VmOption::Type::double_;
    result.value.d = std::get<double>(option.value);
  }
  return result;
}

}  // namespace

int64_t vm_option_count() { return static_cast<int64_t>(all_options().size()); }

Result<Ref<ObjectArray>> vm_option_names(Thread& thread) {
  std::vector<Option> options = all_options();
  return make_array<String>(thread, options.size(), [&](int32_t i) { return make_string(thread, options[i].name); });
}

Result<int32_t> describe_vm_options(Thread& thread, Handle<ObjectArray> names, VmOption* options, int32_t count) {
  std::vector<Option> all = all_options();
  int32_t found = 0;
  for (int32_t i = 0; i < std::min(count, names ? names->length() : static_cast<int32_t>(all.size())); i++) {
    auto option = all.begin();
    if (names) {
      std::string name = to_modified_utf8(names->get<String>(i));
      option = std::find_if(all.begin(), all.end(), [&](const Option& known) { return known.name == name; });
    } else {
      option += i;
    }
    if (option == all.end()) continue;
    options[i] = TRY(describe(thread, *option));
    found++;
  }
  return found;
}

}  // namespace carafe::management
