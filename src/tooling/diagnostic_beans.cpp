// DiagnosticCommandMBean, and HotSpotDiagnosticMXBean.dumpHeap().
#include "runtime/reflection.h"
#include "runtime/strings.h"
#include "tooling/commands/command.h"
#include "tooling/heap_dump/heap_dump.h"
#include "tooling/management.h"
#include "tooling/text.h"

namespace carafe::management {
namespace {

using commands::Caller;
using commands::Command;
using commands::Form;

struct IoException : Throwable {
  JAVA_CLASS("java/io/IOException");
};

Result<std::string> text_in(Thread& thread, Ref<String> string) {
  if (!string) return thread.raise<NullPointerException>();
  return standard_utf8(to_modified_utf8(string));
}

Result<const Command*> command_named(Thread& thread, Ref<String> name) {
  return find_command(thread, Caller::bean, TRY(text_in(thread, name)));
}

}  // namespace

Result<Ref<ObjectArray>> command_names(Thread& thread) {
  const std::vector<const Command*> all = available_commands(thread, Caller::bean);
  return make_array<String>(thread, all.size(), [&](int32_t i) { return make_string(thread, all[i]->name); });
}

// Under a security manager, every command needs the stronger of the two permissions.
Result<void> describe_commands(Thread& thread, Handle<ObjectArray> names, CommandInfo* infos) {
  for (int32_t i = 0; i < names->length(); i++) {
    const Command& command = *TRY(command_named(thread, names->get<String>(i)));
    infos[i] = {.name = command.name,
                .description = command.description,
                .impact = command.impact,
                .permission_class = "java.lang.management.ManagementPermission",
                .permission_name = "control",
                .parameter_count = static_cast<int32_t>(command.parameters.size()),
                .is_enabled = true};
  }
  return {};
}

Result<void> describe_parameters(Thread& thread, Ref<String> command, ParameterInfo* infos) {
  const Command* found = TRY(command_named(thread, command));
  for (int32_t position = 0; const commands::Parameter& parameter : found->parameters) {
    *infos++ = {.name = parameter.name,
                .description = parameter.description,
                .type = name_of(parameter.type),
                .default_value = parameter.default_value,
                .is_mandatory = parameter.form == Form::mandatory_word,
                .is_option = parameter.form == Form::option,
                .position = parameter.form == Form::option ? -1 : position++};
  }
  return {};
}

Result<Ref<String>> execute_command(Thread& thread, Ref<String> line) {
  return make_string(thread, TRY(run_commands(thread, Caller::bean, TRY(text_in(thread, line)))));
}

Result<int32_t> write_heap_dump(Thread& thread, Ref<String> path, bool is_live) {
  const HeapDumpOutcome outcome =
      dump_heap(thread, {.path = TRY(text_in(thread, path))}, is_live ? Population::live : Population::all);
  if (!outcome.is_written) return thread.raise<IoException>("{}", outcome.message);
  return 0;
}

}  // namespace carafe::management
