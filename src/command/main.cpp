// The `carafe` command's syntax.
#include <CLI/CLI.hpp>

#include "command/attach_client.h"
#include "command/commands.h"
#include "command/record.h"

namespace carafe::command {
namespace {

struct Arguments {
  InstallOptions install;
  OptimizeOptions optimize;
  RecordOptions record;
  std::string folder;
  std::string program;
  std::string file;
  std::string class_path;
  pid_t process = 0;
  bool shows_all = false;
};

void add_install(CLI::App& app, InstallOptions& options) {
  CLI::App* install = app.add_subcommand("install", "Make a folder that can be used as JAVA_HOME");
  auto into = [](fs::path& path) { return [&](const std::string& text) { path = text; }; };
  install
      ->add_option_function<std::string>("--jdk", into(options.jdk),
                                         "The JDK to run on (default: JAVA_HOME, or else that of this command)")
      ->type_name("DIR");
  install->add_flag("--copy", options.copies, "Copy the JDK's files instead of linking to them");
  install->add_flag("!--no-training", options.trains, "Leave out the compiled library, which may take seconds to make");
  install->add_option_function<std::string>("DEST", into(options.destination), "The home to make or renew")
      ->type_name("")
      ->required();
  install->callback([&] { command::install(options); });
}

void add_cache(CLI::App& app, Arguments& given) {
  CLI::App* cache = app.add_subcommand("cache", "Look at or change the warm cache")->require_subcommand(1);
  auto add = [&](const char* name, const char* help, std::function<void()> action) {
    CLI::App* command = cache->add_subcommand(name, help)->callback(std::move(action));
    command->add_option("--dir", given.folder, "The cache's folder, as in -XX:WarmCacheDir")->type_name("DIR");
    return command;
  };
  add("list", "Show the programs that have records", [&] { list_cache(given.folder); });
  add("clear", "Remove all records", [&] { clear_cache(given.folder); });
  add("explain", "Show what the last run reused, what it did not, and why",
      [&] { explain_cache(given.folder, given.program); })
      ->add_option("PROGRAM", given.program, "Part of a name that 'list' shows")
      ->type_name("");
  CLI::App* optimize = add("optimize", "Compile ahead, pack the records and let all users read them",
                           [&] { optimize_cache(given.folder, given.optimize); });
  optimize->add_option("--runs", given.optimize.runs, "How often to run the command (default: 4)")
      ->check(CLI::Range(1, 100));
  optimize->add_option("COMMAND", given.optimize.command, "After --, a command that runs the program and ends")
      ->type_name("");
  add("export", "Merge all records into one file, as for the JDK image",
      [&] { export_cache(given.folder, given.file); })
      ->add_option("FILE", given.file, "The file to write")
      ->type_name("")
      ->required();
}

void add_loaders(CLI::App& app, Arguments& given) {
  CLI::App* loaders = app.add_subcommand("loaders", "Show a running VM's class loaders, and what holds replaced ones");
  loaders->add_option("PID", given.process, "The VM's process")->type_name("")->required();
  loaders->add_flag("--all", given.shows_all, "Show what holds each loader, replaced or not");
  loaders->callback([&] { print("{}", ask_vm(given.process, given.shows_all ? "VM.loaders -all" : "VM.loaders")); });
}

void add_conflicts(CLI::App& app, Arguments& given) {
  app.add_subcommand("conflicts", "Find the classes of a class path that differ, and the references that cannot link")
      ->callback([&] { show_conflicts(given.class_path); })
      ->add_option("CLASSPATH", given.class_path, "Jars, folders and wildcards, as for java -cp")
      ->type_name("")
      ->required();
}

void add_record(CLI::App& app, RecordOptions& options) {
  CLI::App* record = app.add_subcommand("record", "Record where a program's time and memory go, as an HTML page");
  record->add_option("-o,--output", options.output, "The page to write (default: carafe-DATE-TIME-ID.html)")
      ->type_name("FILE");
  record->add_option("--seconds", options.seconds, "How long to record a running process (default: until Ctrl-C)")
      ->check(CLI::Range(0.001, 1e6))
      ->type_name("");
  record->add_option("PID_OR_COMMAND", options.subject, "A running VM's process id; or, after --, a command to run")
      ->type_name("")
      ->required();
  record->callback([&] { throw CLI::RuntimeError(command::record(options)); });
}

}  // namespace

fs::path own_home() { return fs::canonical("/proc/self/exe").parent_path().parent_path(); }

}  // namespace carafe::command

int main(int count, char** words) try {
  using namespace carafe::command;
  CLI::App app{"Installs the Carafe Java virtual machine, manages its warm cache, and looks into programs.", "carafe"};
  app.require_subcommand(1);
  app.set_version_flag("--version", "Carafe " CARAFE_VERSION);
  Arguments given;
  add_install(app, given.install);
  add_cache(app, given);
  add_record(app, given.record);
  add_loaders(app, given);
  add_conflicts(app, given);
  CLI11_PARSE(app, count, words);
  return 0;
} catch (const std::exception& error) {
  carafe::print_error("carafe: {}\n", error.what());
  return 1;
}
