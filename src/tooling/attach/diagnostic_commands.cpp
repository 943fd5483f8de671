// The commands of `jcmd`. A new one is a function and a row in `commands`.
#include <algorithm>

#include <functional>

#include "base/hash_map.h"
#include "jdk/system_signals.h"
#include "runtime/garbage_collection.h"
#include "runtime/vm.h"
#include "tooling/attach/operations.h"
#include "tooling/commands/command.h"

namespace carafe::commands {
namespace {

Result<std::string> text(std::string output) { return output; }

std::string property(std::string_view key) { return vm.property(key) ? *vm.property(key) : ""; }

Result<std::string> show_command_line(Thread&, const Arguments&) {
  std::string options;
  for (const std::string& argument : vm.arguments) options += argument + ' ';
  return text(format("VM Arguments:\njvm_args: {}\njava_command: {}\njava_class_path (initial): {}\n", options,
                     property("sun.java.command"), property("java.class.path")));
}

Result<std::string> show_histogram(Thread& thread, const Arguments&) {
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

Result<std::string> load_agent_file(Thread& thread, const Arguments& arguments) {
  std::string path = *arguments.text("library path");
  std::string options = arguments.text("agent option").value_or("");
  if (!path.ends_with(".jar")) return TRY(attach::load_agent(thread, path, true, options)).output;
  return TRY(attach::load_agent(thread, "instrument", false, options.empty() ? path : path + '=' + options)).output;
}

constexpr Parameter agent_parameters[] = {
    {"library path", "The absolute path of a library or a jar.", Type::string, Form::mandatory_word},
    {"agent option", "What to pass to the agent.", Type::string, Form::optional_word},
};

DIAGNOSTIC_COMMANDS Command commands[] = {
    {"GC.class_histogram", "Counts the reachable objects of each class.", show_histogram},
    {"GC.run", "Calls System.gc().",
     [](Thread& thread, const Arguments&) {
       collect_garbage(thread);
       return text("");
     }},
    {"JVMTI.agent_load", "Loads an agent.", load_agent_file, agent_parameters},
    {"Thread.print", "Prints the stacks of all threads.",
     [](Thread& thread, const Arguments&) { return text(dump_threads(thread)); }},
    {"VM.command_line", "Prints how the VM was started.", show_command_line},
    {"VM.system_properties", "Prints the system properties.",
     [](Thread& thread, const Arguments&) -> Result<std::string> {
       return TRY(attach::list_system_properties(thread)).output;
     }},
    {"VM.uptime", "Prints how long the VM has run.",
     [](Thread&, const Arguments&) {
       return text(format("{:.3f} s\n", static_cast<double>(os::monotonic_nanos() - vm.start_nanos) / 1e9));
     }},
    {"VM.version", "Prints the VM's version.",
     [](Thread&, const Arguments&) { return text(format("{} version {}\n", vm_name, property("java.vm.version"))); }},
};

}  // namespace
}  // namespace carafe::commands
