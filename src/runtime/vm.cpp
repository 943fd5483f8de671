#include "runtime/vm.h"

#include <algorithm>
#include <cstdlib>

#include "base/flags.h"
#include "runtime/engine.h"
#include "runtime/events.h"
#include "runtime/out_of_memory.h"
#include "runtime/safepoint.h"
#include "runtime/witness.h"

namespace carafe {

// Threads in native code outlive the static destructors.
Vm vm;

bool Vm::is_given(std::string_view flag) const {
  return std::find(given_flags.begin(), given_flags.end(), flag) != given_flags.end();
}

const std::string* Vm::property(std::string_view key) const {
  for (const SystemProperty& property : properties) {
    if (property.key == key) return &property.value;
  }
  return nullptr;
}

void Vm::set_property(std::string_view key, std::string_view value) {
  if (const std::string* existing = property(key)) {
    const_cast<std::string&>(*existing) = value;
  } else {
    properties.push_back({.key = std::string(key), .value = std::string(value)});
  }
}

int available_processors() {
  return flags.active_processor_count > 0 ? static_cast<int>(flags.active_processor_count) : os::processor_count();
}

namespace {

std::vector<void (*)()> stop_hooks;

}  // namespace

void when_vm_has_stopped(void (*hook)()) { stop_hooks.push_back(hook); }

void stop_vm(Thread& thread) {
  static std::mutex last_thread;
  if (observer) observer->vm_ending(thread);
  // Never unlocked, so a second thread that comes to stop the VM waits for the process to end.
  lock_safely(thread, last_thread).release();
  if (witness) witness->vm_ending(thread);
  give_way_to_out_of_memory(thread);
  engine->stop();
  static StoppedWorld world{thread};
  vm.phase = VmPhase::dead;
  for (auto* hook : stop_hooks) hook();
}

void halt_vm(Thread& thread, int status) {
  stop_vm(thread);
  thread.become_safe();
  if (vm.exit_hook) vm.exit_hook(status);
  std::exit(status);
}

void warn(std::string_view text) {
  if (flags.print_warnings) print_error("{} warning: {}\n", vm_name, text);
}

void fail_start_up(std::string_view reason) {
  print_error("Error occurred during initialization of VM\n{}\n", reason);
  std::_Exit(1);
}

}  // namespace carafe
