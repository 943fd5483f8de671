#include "warm/image/fit.h"

#include "base/log.h"
#include "runtime/vm.h"
#include "warm/store/keys.h"

namespace carafe::image {
namespace {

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

// The debugger's agent hears of no class before the VM is up, and then asks for the list of them.
bool has_agent_that_sees_loading() {
  return std::any_of(vm.agents.begin(), vm.agents.end(),
                     [](const AgentOption& agent) { return agent.library != "jdwp"; });
}

}  // namespace

std::string_view find_option_against_classes() {
  return flags.use_compressed_oops ? find_option_against_skipping() : "wide references";
}

std::string_view find_option_against_skipping() {
  if (patches_java_base()) return "--patch-module java.base";
  if (asserts_in_jdk()) return "assertions in the JDK";
  // These would see that classes are loaded before they are asked for.
  if (has_agent_that_sees_loading()) return "an agent";
  if (is_logged(LogTopic::class_load)) return "a log of loaded classes";
  return is_logged(LogTopic::jni_resolve) ? "-verbose:jni" : "";
}

std::string_view find_option_against_objects() {
  for (std::string_view prefix : {"jdk.boot.class.path.append", "java.system.class.loader", "jdk.system.module."}) {
    if (std::string_view key = find_property(prefix); !key.empty()) return key;
  }
  return "";
}

std::string_view find_property(std::string_view prefix) {
  for (const SystemProperty& property : vm.properties) {
    if (property.key.starts_with(prefix)) return property.key;
  }
  return "";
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
