#include "warm/image/fit.h"

#include "base/flags.h"
#include "runtime/vm.h"
#include "warm/store/keys.h"

namespace carafe::image {
namespace {

const SystemProperty* find_property(std::string_view prefix) {
  auto found = std::find_if(vm.properties.begin(), vm.properties.end(),
                            [&](const SystemProperty& property) { return property.key.starts_with(prefix); });
  return found == vm.properties.end() ? nullptr : &*found;
}

// A class reads its assertion status as it is initialised.
bool asserts_in_jdk() {
  return vm.asserts_in_system_classes ||
         std::any_of(vm.assertions.begin(), vm.assertions.end(), [](const AssertionOption& option) {
           std::string_view first = std::string_view(option.name).substr(0, option.name.find('.'));
           return option.is_enabled && (first == "java" || first == "jdk" || first == "sun");
         });
}

bool patches_java_base() {
  return std::any_of(vm.patches.begin(), vm.patches.end(),
                     [](const ModulePatch& patch) { return patch.module == "java.base"; });
}

}  // namespace

Fit fit_of_options() {
  if (patches_java_base()) return {Level::nothing, "--patch-module java.base"};
  if (flags.verify_local) return {Level::nothing, "-XX:+BytecodeVerificationLocal"};
  if (asserts_in_jdk()) return {Level::nothing, "assertions in the JDK"};
  if (vm.traces_jni) return {Level::nothing, "-verbose:jni"};

  // The module graph compares boxes by identity, and has the system modules' own descriptors.
  for (std::string_view prefix : {"java.lang.Integer.IntegerCache.", "jdk.system.module.finder."}) {
    if (const SystemProperty* property = find_property(prefix)) return {Level::classes, property->key};
  }
  for (std::string_view prefix : {"jdk.module.", "jdk.boot.class.path.append", "java.system.class.loader"}) {
    if (const SystemProperty* property = find_property(prefix)) return {Level::objects, property->key};
  }
  return {Level::boot_layer, ""};
}

Digest image_identity() {
  return combine(store::build_identity(), store::jdk_identity(vm.java_home), flags.enable_contended,
                 flags.contended_padding_width);
}

Digest counter_settings() {
  return combine(flags.use_bytecode_interpreter, flags.use_interpreter, flags.invocation_threshold,
                 flags.back_edge_threshold);
}

}  // namespace carafe::image
