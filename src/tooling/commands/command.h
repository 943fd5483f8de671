// The diagnostic commands, which `jcmd` and the DiagnosticCommand bean run. Any file adds its own, and no list names
// them: the linker gathers the rows.
//
//   constexpr Parameter greeting_parameters[] = {{.name = "-loud", .description = "Shout.", .type = Type::boolean}};
//   DIAGNOSTIC_COMMANDS Command commands[] = {{"VM.greet", "Says hello.", greet, greeting_parameters}};
#pragma once

#include <string>
#include <vector>

#include "runtime/thread.h"
#include "tooling/commands/arguments.h"

#define DIAGNOSTIC_COMMANDS [[gnu::section("carafe_commands"), gnu::used, gnu::retain]] constinit

namespace carafe::commands {

// Aligned as an array of them is, so that the linker leaves no gap between files.
struct alignas(16) Command {
  const char* name;
  const char* description;
  // Returns the output, in UTF-8. The thread is running.
  Result<std::string> (*run)(Thread& thread, const Arguments& arguments);
  std::span<const Parameter> parameters = {};
  const char* impact = "Low";
  // Whether the bean offers it. One that loads code, opens a port or writes a dump is for attached tools only.
  bool is_remote = true;
  // Null if every JDK and every set of modules has what it needs.
  bool (*is_available)(Thread& thread) = nullptr;
};

enum class Caller : uint8_t { attached_tool, bean };

// Sorted by name.
std::vector<const Command*> available_commands(Thread& thread, Caller caller);
// Throws IllegalArgumentException.
Result<const Command*> find_command(Thread& thread, Caller caller, std::string_view name);
// Each line is a command's name, and then its arguments.
Result<std::string> run_commands(Thread& thread, Caller caller, std::string_view lines);

// "BOOLEAN", "INT" or "STRING".
const char* name_of(Type type);

}  // namespace carafe::commands
