// The commands Thread.*. Only the class library knows all virtual threads, so it writes what concerns them.
#include "base/log.h"
#include "runtime/calls.h"
#include "runtime/strings.h"
#include "tooling/commands/command.h"
#include "tooling/text.h"
#include "tooling/thread_report.h"

namespace carafe::commands {
namespace {

struct ThreadDumper : Object {
  JAVA_CLASS("jdk/internal/vm/ThreadDumper");
  JAVA_METHOD(to_text, "dumpThreads", "(Ljava/lang/String;Z)[B");
  JAVA_METHOD(to_json, "dumpThreadsToJson", "(Ljava/lang/String;Z)[B");
};

struct VirtualThreadCommands : Object {
  JAVA_CLASS("jdk/internal/vm/JcmdVThreadCommands");
  JAVA_METHOD(scheduler, "printScheduler", "()[B");
  JAVA_METHOD(pollers, "printPollers", "()[B");
};

template <typename T>
bool has_class(Thread& thread) {
  const bool is_found = T::java_class.load(thread).ok();
  thread.take_exception();
  return is_found;
}

Result<std::string> print_threads(Thread& thread, const Arguments& arguments) {
  return report_threads(thread, arguments.is_on("-l"));
}

Result<std::string> dump_to_file(Thread& thread, const Arguments& arguments) {
  const std::string& style = *arguments.text("-format");
  if (style != "plain" && style != "json") {
    return thread.raise<IllegalArgumentException>("The format is plain or json, not '{}'", style);
  }
  Rooted path{thread, TRY(make_string(thread, with_process_id(*arguments.text("filepath"))))};
  JavaMethod& method = style == "json" ? ThreadDumper::to_json : ThreadDumper::to_text;
  return text_of(TRY(call<Ref<ByteArray>>(thread, method, path, arguments.is_on("-overwrite"))));
}

template <JavaMethod& method>
Result<std::string> show(Thread& thread, const Arguments&) {
  return text_of(TRY(call<Ref<ByteArray>>(thread, method)));
}

constexpr Parameter print_parameters[] = {
    {"-l", "List the java.util.concurrent locks that each thread holds.", Type::boolean, Form::option, "false"},
    {"-e", "Has no effect.", Type::boolean, Form::option, "false"},
};
constexpr Parameter file_parameters[] = {
    {"filepath", "The file to make; %p is the process.", Type::string, Form::mandatory_word},
    {"-overwrite", "Replace the file if it exists.", Type::boolean, Form::option, "false"},
    {"-format", "plain or json.", Type::string, Form::option, "plain"},
};

constexpr const char* by_threads = "Medium: depends on the number of threads";

DIAGNOSTIC_COMMANDS Command commands[] = {
    {"Thread.print", "Prints the stacks of all platform threads, and any deadlocks.", print_threads, print_parameters,
     by_threads},
    {"Thread.dump_to_file", "Writes the stacks of all threads, virtual ones too, to a file.", dump_to_file,
     file_parameters, by_threads, false, has_class<ThreadDumper>},
    {"Thread.vthread_scheduler",
     "Prints the scheduler of virtual threads.",
     show<VirtualThreadCommands::scheduler>,
     {},
     "Low",
     true,
     has_class<VirtualThreadCommands>},
    {"Thread.vthread_pollers",
     "Prints the pollers for which virtual threads wait.",
     show<VirtualThreadCommands::pollers>,
     {},
     "Low",
     true,
     has_class<VirtualThreadCommands>},
};

}  // namespace
}  // namespace carafe::commands
