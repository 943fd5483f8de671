#include "warm/image/module_options.h"

#include "runtime/calls.h"
#include "runtime/vm.h"
#include "warm/image/fit.h"
#include "warm/image/image.h"

namespace carafe::image {
namespace {

struct System : Object {
  JAVA_CLASS("java/lang/System");
  JAVA_FIELD(Ref<Object>, boot_layer, "bootLayer");
};

// Each takes its options out of the system properties.
struct ModuleBootstrap : Object {
  JAVA_CLASS("jdk/internal/module/ModuleBootstrap");
  JAVA_METHOD(take_added_modules, "addModules", "()Ljava/util/Set;");
  JAVA_METHOD(add_reads, "addExtraReads", "(Ljava/lang/ModuleLayer;)V");
  JAVA_METHOD(enable_native_access, "addEnableNativeAccess", "(Ljava/lang/ModuleLayer;)V");
};

constexpr std::string_view added_modules_prefix = "jdk.module.addmods.";
constexpr std::string_view default_roots = "ALL-DEFAULT";
// These leave the set of modules alone.
constexpr std::string_view applied_later[] = {"jdk.module.addreads.", "jdk.module.addexports.", "jdk.module.addopens.",
                                              "jdk.module.enable.native.access.", "jdk.module.illegal.native.access"};

bool has_archived_boot_layer = false;

bool is_in_layer(const Contents& contents, std::string_view name) {
  return std::ranges::any_of(contents.module_tables,
                             [&](const ModuleTable* table) { return has_module(*table, name); });
}

template <typename Test>
bool any_item(std::string_view list, Test test) {
  for (size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
    end = list.find(',', start);
    if (test(list.substr(start, end - start))) return true;
  }
  return false;
}

// With a main module, the default ones are roots only on request.
bool adds_default_roots() {
  return std::ranges::any_of(vm.properties, [](const SystemProperty& property) {
    return property.key.starts_with(added_modules_prefix) &&
           any_item(property.value, [](std::string_view name) { return name == default_roots; });
  });
}

bool fits(const Contents& contents, const SystemProperty& option) {
  if (option.key == "jdk.module.main") return adds_default_roots() && is_in_layer(contents, option.value);
  if (option.key.starts_with(added_modules_prefix)) {
    return !any_item(option.value,
                     [&](std::string_view name) { return name != default_roots && !is_in_layer(contents, name); });
  }
  return std::ranges::any_of(applied_later, [&](std::string_view prefix) { return option.key.starts_with(prefix); });
}

// The method's result type differs between releases.
Result<void> add_exports_and_opens(Thread& thread, Handle<Object> layer) {
  for (Method& method : ModuleBootstrap::java_class.get().methods) {
    if (method.name() == "addExtraExportsAndOpens") return call(thread, method, layer);
  }
  fatal("this JDK's ModuleBootstrap has no addExtraExportsAndOpens");
}

}  // namespace

std::string_view find_unfit_module_option(const Contents& contents) {
  for (const SystemProperty& property : vm.properties) {
    if (property.key.starts_with(module_option_prefix) && !fits(contents, property)) return property.key;
  }
  return "";
}

Ref<Object> boot_layer() { return System::java_class.get().mirror.as<System>()->boot_layer(); }

void note_archived_boot_layer() { has_archived_boot_layer = true; }

Result<void> apply_module_options(Thread& thread) {
  if (!has_archived_boot_layer || find_property(module_option_prefix).empty()) return {};
  Rooted layer{thread, boot_layer()};
  TRY(call(thread, ModuleBootstrap::take_added_modules));
  TRY(call(thread, ModuleBootstrap::add_reads, layer));
  TRY(add_exports_and_opens(thread, layer));
  return call(thread, ModuleBootstrap::enable_native_access, layer);
}

}  // namespace carafe::image
