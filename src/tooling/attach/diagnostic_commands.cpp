// The commands of `jcmd`. A new one is a function and a row in `commands`.
#include <algorithm>

#include <functional>

#include "base/hash_map.h"
#include "jdk/system_signals.h"
#include "runtime/garbage_collection.h"
#include "runtime/vm.h"
#include "tooling/attach/operations.h"

namespace carafe::attach {
namespace {

using Words = std::span<const std::string>;

Result<Reply> text(std::string output) { return Reply{.output = std::move(output)}; }

std::string property(std::string_view key) { return vm.property(key) ? *vm.property(key) : ""; }

Result<Reply> show_command_line(Thread&, Words) {
  std::string options;
  for (const std::string& argument : vm.arguments) options += argument + ' ';
  return text(format("VM Arguments:\njvm_args: {}\njava_command: {}\njava_class_path (initial): {}\n", options,
                     property("sun.java.command"), property("java.class.path")));
}

Result<Reply> show_histogram(Thread& thread, Words) {
  struct Row {
    std::string name;
    uint64_t count = 0;
    uint64_t bytes = 0;
  };
  HashMap<const Class*, Row> by_class;
  for_each_object(thread, [&](Ref<Object> object) {
    Row& row = by_class[&object->type()];
    if (row.count++ == 0) row.name = object->type().external_name();
    row.bytes += align_up(object->data_size(), object_alignment);
  });
  std::vector<const Row*> rows;
  for (const auto& entry : by_class) rows.push_back(&entry.second);
  std::ranges::sort(rows, std::greater(), &Row::bytes);
  std::string output = format(" num     #instances         #bytes  class name\n{:-<46}\n", "");
  Row total;
  for (size_t rank = 0; const Row* row : rows) {
    output += format("{:4}: {:13} {:14}  {}\n", ++rank, row->count, row->bytes, row->name);
    total.count += row->count;
    total.bytes += row->bytes;
  }
  return text(output + format("Total {:13} {:14}\n", total.count, total.bytes));
}

Result<Reply> load_agent_file(Thread& thread, Words words) {
  if (words.empty()) return failure("JVMTI.agent_load needs the path of a library or a jar.");
  std::string options = words.size() > 1 ? words[1] : "";
  if (!words[0].ends_with(".jar")) return load_agent(thread, words[0], true, options);
  return load_agent(thread, "instrument", false, options.empty() ? words[0] : words[0] + '=' + options);
}

Result<Reply> show_help(Thread& thread, Words words);

struct Command {
  const char* name;
  const char* purpose;
  Result<Reply> (*run)(Thread& thread, Words arguments);
};

constexpr Command commands[] = {
    {"GC.class_histogram", "Counts the reachable objects of each class.", show_histogram},
    {"GC.run", "Calls System.gc().",
     [](Thread& thread, Words) {
       collect_garbage(thread);
       return text("");
     }},
    {"JVMTI.agent_load", "Loads an agent: a library or a jar, and then its options.", load_agent_file},
    {"Thread.print", "Prints the stacks of all threads.",
     [](Thread& thread, Words) { return text(dump_threads(thread)); }},
    {"VM.command_line", "Prints how the VM was started.", show_command_line},
    {"VM.system_properties", "Prints the system properties.",
     [](Thread& thread, Words) { return list_system_properties(thread); }},
    {"VM.uptime", "Prints how long the VM has run.",
     [](Thread&, Words) {
       return text(format("{:.3f} s\n", static_cast<double>(os::monotonic_nanos() - vm.start_nanos) / 1e9));
     }},
    {"VM.version", "Prints the VM's version.",
     [](Thread&, Words) { return text(format("{} version {}\n", vm_name, property("java.vm.version"))); }},
    {"help", "Lists the commands, or describes one.", show_help},
};

const Command* find_command(std::string_view name) {
  const Command* found = std::ranges::find(commands, name, &Command::name);
  return found == std::end(commands) ? nullptr : found;
}

Reply unknown(std::string_view name) {
  return failure(format("java.lang.IllegalArgumentException: Unknown diagnostic command {}", name));
}

Result<Reply> show_help(Thread&, Words words) {
  if (!words.empty()) {
    const Command* command = find_command(words[0]);
    return command ? Reply{.output = format("{}\n{}\n", command->name, command->purpose)} : unknown(words[0]);
  }
  std::string output = "The following commands are available:\n";
  for (const Command& command : commands) output += format("{}\n", command.name);
  return text(output);
}

// At spaces outside quotes.
std::vector<std::string> split(std::string_view line) {
  std::vector<std::string> words(1);
  char quote = 0;
  for (char each : line) {
    if (each == quote || (quote == 0 && (each == '"' || each == '\''))) {
      quote = quote == 0 ? each : '\0';
    } else if (each == ' ' && quote == 0) {
      words.emplace_back();
    } else {
      words.back() += each;
    }
  }
  std::erase(words, "");
  return words;
}

}  // namespace

Result<Reply> run_diagnostic_command(Thread& thread, std::string_view line) {
  std::vector<std::string> words = split(line);
  if (words.empty()) return show_help(thread, {});
  const Command* command = find_command(words[0]);
  return command ? command->run(thread, Words(words).subspan(1)) : unknown(words[0]);
}

}  // namespace carafe::attach
