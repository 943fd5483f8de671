// What there is once in the process: how the VM was started, how far it has come, and how it ends.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/thread.h"

namespace carafe {

inline constexpr std::string_view vm_name = "OpenJDK Carafe 64-Bit Server VM";
inline constexpr std::string_view vm_vendor = "Carafe";

// The phase only moves down this list.
enum class VmPhase : uint8_t {
  absent,
  starting,
  library_ready,  // System.initPhase1 has returned.
  modules_ready,  // System.initPhase2 has returned.
  live,           // System.initPhase3 has returned.
  dead,           // No Java code will run again.
  destroyed,      // DestroyJavaVM has returned.
};

struct SystemProperty {
  std::string key;
  std::string value;
};

struct ModulePatch {
  std::string module;
  std::string path;
};

// One -ea or -da option. The name is dotted; it is empty for the unnamed package.
struct AssertionOption {
  std::string name;
  bool is_package;
  bool is_enabled;
};

// One -agentlib, -agentpath, -javaagent or -Xrun option.
struct AgentOption {
  std::string library;  // "instrument" for -javaagent.
  std::optional<std::string> options;
  bool is_path;
};

// Written during start-up and only read afterwards, apart from `phase`.
struct Vm {
  std::atomic<VmPhase> phase = VmPhase::absent;

  // The options, as RuntimeMXBean.getInputArguments() lists them.
  std::vector<std::string> arguments;
  // The -XX flags that the options set, by name.
  std::vector<std::string> given_flags;
  std::vector<SystemProperty> properties;
  std::string java_home;
  std::string boot_class_path;  // -Xbootclasspath/a
  std::vector<ModulePatch> patches;
  std::vector<AgentOption> agents;
  bool enables_preview = false;

  std::vector<AssertionOption> assertions;  // A later one overrides an earlier.
  bool asserts_in_user_classes = false;
  bool asserts_in_system_classes = false;

  int64_t start_nanos = 0;  // By os::monotonic_nanos().
  int64_t start_epoch_millis = 0;
  int64_t live_epoch_millis = 0;  // When start-up ended.

  // Roots of the bootstrap loader, from before System.initPhase1.
  Handle<Object> system_thread_group;
  Handle<Object> main_thread_group;
  // What ClassLoader.getSystemClassLoader() gives; null until the VM is live.
  Handle<LoaderObject> system_loader;

  // The hook that an embedding program passed as the option "exit".
  void (*exit_hook)(int32_t) = nullptr;

  bool has_reached(VmPhase wanted) const { return phase.load(std::memory_order_acquire) >= wanted; }
  bool is_running() const { return has_reached(VmPhase::starting) && !has_reached(VmPhase::dead); }
  bool is_given(std::string_view flag) const;
  // Null if it is not set. Changes that Java code makes do not show here.
  const std::string* property(std::string_view key) const;
  void set_property(std::string_view key, std::string_view value);
};

[[gnu::visibility("hidden")]] extern Vm vm;

// What Runtime.availableProcessors() gives.
int available_processors();

// Stops the engine and then every other thread, for good. `thread` is running.
void stop_vm(Thread& thread);
// The hook runs at the end of stop_vm().
void when_vm_has_stopped(void (*hook)());
// Ends the process, without running shutdown hooks.
[[noreturn]] void halt_vm(Thread& thread, int status);

// One line on standard error, unless -XX:-PrintWarnings is given.
void warn(std::string_view text);
// Prints "Error occurred during initialization of VM" and the reason, and exits with status 1.
[[noreturn]] void fail_start_up(std::string_view reason);

}  // namespace carafe
