#include "tooling/commands/command.h"

#include <algorithm>

// The linker names the ends of the section.
[[gnu::visibility("hidden")]] extern const carafe::commands::Command first_command[] asm("__start_carafe_commands");
[[gnu::visibility("hidden")]] extern const carafe::commands::Command end_of_commands[] asm("__stop_carafe_commands");

namespace carafe::commands {
namespace {

std::string describe(const Parameter& parameter) {
  std::string fallback = parameter.default_value ? parameter.default_value : "no default value";
  return format("\t{} : {}{} ({}, {})\n", parameter.name, parameter.form == Form::mandatory_word ? "" : "[optional] ",
                parameter.description, name_of(parameter.type), fallback);
}

std::string describe(const Command& command) {
  std::string words, word_help, option_help;
  for (const Parameter& parameter : command.parameters) {
    (parameter.form == Form::option ? option_help : word_help) += describe(parameter);
    if (parameter.form == Form::mandatory_word) words += format(" <{}>", parameter.name);
    if (parameter.form == Form::optional_word) words += format(" [<{}>]", parameter.name);
  }
  std::string text = format("{0}\n{1}\n\nImpact: {2}\n\nSyntax: {0}{3}{4}\n", command.name, command.description,
                            command.impact, option_help.empty() ? "" : " [options]", words);
  if (!word_help.empty()) text += "\nArguments:\n" + word_help;
  if (!option_help.empty()) text += "\nOptions: (given as <key> or <key>=<value>)\n" + option_help;
  return text;
}

Result<std::string> show_help(Thread& thread, const Arguments& arguments) {
  if (const auto& name = arguments.text("command name")) {
    return describe(*TRY(find_command(thread, Caller::attached_tool, *name)));
  }
  bool is_full = arguments.is_on("-all");
  std::string text = is_full ? "" : "The following commands are available:\n";
  for (const Command* command : available_commands(thread, Caller::attached_tool)) {
    text += is_full ? format("{}\n\t{}\n\n", command->name, command->description) : format("{}\n", command->name);
  }
  return is_full ? text : text + "\nFor more information about a specific command use 'help <command>'.\n";
}

constexpr Parameter help_parameters[] = {
    {"command name", "The command to describe.", Type::string, Form::optional_word},
    {"-all", "Say what each command does.", Type::boolean},
};

DIAGNOSTIC_COMMANDS Command commands[] = {
    {"help", "Lists the commands, or describes one.", show_help, help_parameters},
};

Result<std::string> run_line(Thread& thread, Caller caller, std::string_view line) {
  std::string error;
  auto or_throw = [&]<typename T>(Result<T> result) {
    return result.ok() ? result : thread.raise<IllegalArgumentException>("{}", error);
  };
  std::vector<std::string> words = TRY(or_throw(split_words(line, error)));
  if (words.empty()) return "";
  const Command* command = TRY(find_command(thread, caller, words[0]));
  if (words.size() == 2 && (words[1] == "-h" || words[1] == "--help")) return describe(*command);
  return command->run(thread, TRY(or_throw(Arguments::parse(command->parameters, std::span(words).subspan(1), error))));
}

}  // namespace

std::vector<const Command*> available_commands(Thread& thread, Caller caller) {
  std::vector<const Command*> found;
  for (const Command* command = first_command; command != end_of_commands; command++) {
    if (caller == Caller::bean && !command->is_remote) continue;
    if (!command->is_available || command->is_available(thread)) found.push_back(command);
  }
  std::ranges::sort(found, {}, [](const Command* command) { return std::string_view(command->name); });
  return found;
}

Result<const Command*> find_command(Thread& thread, Caller caller, std::string_view name) {
  for (const Command* command : available_commands(thread, caller)) {
    if (command->name == name) return command;
  }
  if (name.starts_with("JFR.")) {
    return thread.raise<IllegalArgumentException>("Carafe has no Flight Recorder; use `carafe record PID`");
  }
  return thread.raise<IllegalArgumentException>("Unknown diagnostic command {}", name);
}

Result<std::string> run_commands(Thread& thread, Caller caller, std::string_view lines) {
  std::string output;
  for (size_t start = 0; start < lines.size();) {
    size_t end = std::min(lines.find('\n', start), lines.size());
    output += TRY(run_line(thread, caller, lines.substr(start, end - start)));
    start = end + 1;
  }
  return output;
}

const char* name_of(Type type) {
  switch (type) {
    case Type::string: return "STRING";
    case Type::boolean: return "BOOLEAN";
    case Type::integer: return "INT";
  }
  UNREACHABLE();
}

}  // namespace carafe::commands
