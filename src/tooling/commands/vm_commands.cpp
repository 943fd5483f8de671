// The commands about the VM as a whole: how it was started, its flags, its logs and its agents.
#include "runtime/log_options.h"
#include "runtime/vm.h"
#include "tooling/attach/operations.h"
#include "tooling/commands/command.h"
#include "tooling/monitoring.h"
#include "tooling/text.h"

namespace carafe::commands {
namespace {

Result<std::string> show_command_line(Thread&, const Arguments&) {
  const std::string options = vm_arguments();
  const std::string launcher = vm_property("sun.java.launcher");
  return format("VM Arguments:\n{}java_command: {}\njava_class_path (initial): {}\nLauncher Type: {}\n",
                options.empty() ? "" : format("jvm_args: {} \n", options), vm_property("sun.java.command"),
                vm_property("java.class.path"), launcher.empty() ? "generic" : launcher);
}

Result<std::string> show_properties(Thread& thread, const Arguments&) { return attach::list_system_properties(thread); }

Result<std::string> show_uptime(Thread&, const Arguments& arguments) {
  return format("{}{:.3f} s\n", arguments.is_on("-date") ? local_time("%FT%T%z: ") : "",
                static_cast<double>(os::monotonic_nanos() - vm.start_nanos) / 1e9);
}

Result<std::string> show_version(Thread&, const Arguments&) {
  const std::string version = vm_property("java.vm.version");
  return format("{} version {}\nJDK {}\n", vm_name, version, version.substr(0, version.find_first_of("+-")));
}

Result<std::string> show_everything(Thread& thread, const Arguments&) {
  std::string text;
  for (const char* name : {"VM.version", "VM.uptime", "VM.command_line", "VM.flags", "GC.heap_info", "VM.metaspace",
                           "Compiler.codecache", "VM.native_memory", "VM.dynlibs"}) {
    text += format("--------------- {} ---------------\n{}\n", name, TRY(run_commands(thread, Caller::bean, name)));
  }
  return text;
}

Result<std::string> show_flags(Thread&, const Arguments& arguments) {
  return arguments.is_on("-all") ? describe_flags() : describe_chosen_flags() + '\n';
}

Result<std::string> set_flag(Thread&, const Arguments& arguments) {
  const std::optional<std::string> error =
      change_flag(*arguments.text("flag name"), arguments.text("string value").value_or(""), FlagOrigin::attach);
  return error ? *error + '\n' : "";
}

// The parameters are the parts of an -Xlog option.
Result<std::string> configure_logs(Thread&, const Arguments& arguments) {
  if (arguments.is_on("list")) return describe_logs();
  if (arguments.is_on("rotate")) {
    rotate_logs();
    return "";
  }
  auto part = [&](const char* name) { return arguments.text(name).value_or(""); };
  const std::string option =
      format("{}:{}:{}:{}", part("what"), part("output"), part("decorators"), part("output_options"));
  if (option == ":::" && !arguments.is_on("disable")) return describe_logs();
  const std::optional<std::string> error = reconfigure_log(arguments.is_on("disable") ? "disable" : option);
  return error ? *error + '\n' : "";
}

Result<std::string> load_agent(Thread& thread, const Arguments& arguments) {
  const std::string& path = *arguments.text("library path");
  const std::string options = arguments.text("agent option").value_or("");
  if (!path.ends_with(".jar")) return TRY(attach::load_agent(thread, path, true, options)).output;
  return TRY(attach::load_agent(thread, "instrument", false, options.empty() ? path : path + '=' + options)).output;
}

Result<std::string> dump_agents(Thread& thread, const Arguments&) {
  request_data_dump(thread);
  return "";
}

constexpr Parameter uptime_parameters[] = {{"-date", "Print the date too.", Type::boolean, Form::option, "false"}};
constexpr Parameter flags_parameters[] = {{"-all", "Print every flag.", Type::boolean, Form::option, "false"}};
constexpr Parameter setting_parameters[] = {
    {"flag name", "A manageable flag.", Type::string, Form::mandatory_word},
    {"string value", "Its new value.", Type::string, Form::optional_word},
};
constexpr Parameter log_parameters[] = {
    {"what", "The tags and levels, as in -Xlog."},
    {"output", "stdout, stderr or a file."},
    {"decorators", "What stands before each line."},
    {"output_options", "filecount and filesize."},
    {"disable", "Turn all logging off.", Type::boolean},
    {"list", "List the outputs and what each logs.", Type::boolean},
    {"rotate", "Start a new file for each output.", Type::boolean},
};
constexpr Parameter agent_parameters[] = {
    {"library path", "The absolute path of a library or a jar.", Type::string, Form::mandatory_word},
    {"agent option", "What to pass to the agent.", Type::string, Form::optional_word},
};

DIAGNOSTIC_COMMANDS Command commands[] = {
    {"JVMTI.agent_load", "Loads an agent.", load_agent, agent_parameters, "Low", false},
    {"JVMTI.data_dump", "Asks the agents to write out their data.", dump_agents, {}, "High"},
    {"VM.command_line", "Prints how the VM was started.", show_command_line},
    {"VM.flags", "Prints the flags that were given or chosen.", show_flags, flags_parameters},
    {"VM.info", "Prints the VM's version, options and memory.", show_everything},
    {"VM.log", "Lists or changes what is logged.", configure_logs, log_parameters},
    {"VM.set_flag", "Changes a manageable flag.", set_flag, setting_parameters},
    {"VM.system_properties", "Prints the system properties.", show_properties},
    {"VM.uptime", "Prints how long the VM has run.", show_uptime, uptime_parameters},
    {"VM.version", "Prints the VM's version.", show_version},
};

}  // namespace
}  // namespace carafe::commands
