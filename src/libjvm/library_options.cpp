#include "libjvm/library_options.h"

#include "base/text.h"

namespace carafe {
namespace {

// The class library reads these options as properties. One that may be repeated has its properties numbered from 0.
struct ModuleOption {
  const char* prefix;
  const char* property;
  bool is_numbered;
};

constexpr ModuleOption module_options[] = {
    {"--add-modules=", "jdk.module.addmods", true},
    {"--add-reads=", "jdk.module.addreads", true},
    {"--add-exports=", "jdk.module.addexports", true},
    {"--add-opens=", "jdk.module.addopens", true},
    {"--patch-module=", "jdk.module.patch", true},
    {"--enable-native-access=", "jdk.module.enable.native.access", true},
    {"--illegal-native-access=", "jdk.module.illegal.native.access", false},
    {"--limit-modules=", "jdk.module.limitmods", false},
    {"--module-path=", "jdk.module.path", false},
    {"--upgrade-module-path=", "jdk.module.upgrade.path", false},
};

Result<void> add_patch(std::string_view value, Vm& vm, OptionReport& report) {
  size_t equals = value.find('=');
  if (equals == std::string_view::npos) return report.fail("Missing '=' after module name: --patch-module={}", value);
  std::string module{value.substr(0, equals)};
  // The class library objects to any other module that is patched twice, but it is loaded from this one.
  for (const ModulePatch& patch : vm.patches) {
    if (patch.module == module && module == "java.base") {
      return report.fail("Cannot specify java.base more than once to --patch-module");
    }
  }
  vm.patches.push_back({.module = module, .path = std::string(value.substr(equals + 1))});
  return {};
}

void add_native_agent(std::string_view option, Vm& vm) {
  bool is_old_form = option.starts_with("-Xrun");
  std::string_view text = is_old_form ? *after(option, "-Xrun") : option.substr(option.find(':') + 1);
  size_t end = text.find(is_old_form ? ':' : '=');
  AgentOption agent{.library = std::string(text.substr(0, end)), .is_path = option.starts_with("-agentpath:")};
  if (end != std::string_view::npos) agent.options = text.substr(end + 1);
  vm.agents.push_back(std::move(agent));
}

bool add_assertion_option(std::string_view option, Vm& vm) {
  std::string_view word = option.substr(0, option.find(':'));
  bool is_enabled = word.starts_with("-e");
  if (is_among(option, {"-esa", "-enablesystemassertions", "-dsa", "-disablesystemassertions"})) {
    vm.asserts_in_system_classes = is_enabled;
    return true;
  }
  if (!is_among(word, {"-ea", "-enableassertions", "-da", "-disableassertions"})) return false;
  std::string_view name = option.substr(std::min(option.size(), word.size() + 1));
  if (name.empty()) {
    vm.asserts_in_user_classes = is_enabled;
    return true;
  }
  bool is_package = name.ends_with("...");
  if (is_package) name.remove_suffix(3);
  vm.assertions.push_back({.name = dotted(name), .is_package = is_package, .is_enabled = is_enabled});
  return true;
}

}  // namespace

Result<bool> LibraryOptions::apply(std::string_view option) {
  for (const ModuleOption& row : module_options) {
    auto value = after(option, row.prefix);
    if (!value) continue;
    if (option.starts_with("--patch-module=")) TRY(add_patch(*value, vm_, report_));
    module_option_counts_.resize(std::size(module_options));
    int& count = module_option_counts_[&row - module_options];
    vm_.set_property(row.is_numbered ? format("{}.{}", row.property, count++) : row.property, *value);
    return true;
  }
  if (auto jar = after(option, "-javaagent:")) {
    vm_.agents.push_back({.library = "instrument", .options = std::string(*jar), .is_path = false});
    return apply("--add-modules=java.instrument");
  }
  if (starts_with_any(option, {"-agentlib:", "-agentpath:", "-Xrun"})) {
    add_native_agent(option, vm_);
    return true;
  }
  return add_assertion_option(option, vm_);
}

bool is_reserved_property(std::string_view key) {
  for (const ModuleOption& row : module_options) {
    auto rest = after(key, row.property);
    if (rest && (rest->empty() || rest->starts_with('.'))) return true;
  }
  return key == "jdk.boot.class.path.append";
}

}  // namespace carafe
