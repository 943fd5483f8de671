#include "tooling/attach/operations.h"

#include <cerrno>
#include <cstring>

#include "base/flags.h"
#include "runtime/calls.h"
#include "runtime/strings.h"
#include "tooling/commands/command.h"
#include "tooling/heap_dump/heap_dump.h"
#include "tooling/jvmti/agents.h"
#include "tooling/monitoring.h"
#include "tooling/text.h"
#include "tooling/thread_report.h"

namespace carafe::attach {
namespace {

struct VmSupport : Object {
  JAVA_CLASS("jdk/internal/vm/VMSupport");
  JAVA_METHOD(system_properties, "serializePropertiesToByteArray", "()[B");
  JAVA_METHOD(agent_properties, "serializeAgentPropertiesToByteArray", "()[B");
};

Result<Reply> reply_with(Result<std::string> output) { return Reply{.output = TRY(std::move(output))}; }

Result<std::string> bytes_from(Thread& thread, JavaMethod& method) {
  return text_of(TRY(call<Ref<ByteArray>>(thread, method)));
}

// jmap's word for it.
Result<Population> population_for(Thread& thread, const std::string& option) {
  if (option.empty() || option == "-live") return Population::live;
  if (option == "-all") return Population::all;
  return thread.raise<IllegalArgumentException>("Invalid argument: {}", option);
}

// The arguments are the population, and perhaps a file for the text.
Result<Reply> inspect(Thread& thread, const Arguments& arguments) {
  const std::string text = describe_histogram(thread, TRY(population_for(thread, arguments[0])));
  const std::string& path = arguments[1];
  if (path.empty()) return Reply{.output = text};
  std::FILE* file = std::fopen(path.c_str(), "we");
  const bool is_filled = file && std::fwrite(text.data(), 1, text.size(), file) == text.size();
  if (!file || std::fclose(file) != 0 || !is_filled)
    return failure(format("Cannot write {}: {}", path, std::strerror(errno)));
  return Reply{.output = format("Heap inspection file created: {}\n", path)};
}

// The arguments are the file, the population, and perhaps a level of compression.
Result<Reply> dump(Thread& thread, const Arguments& arguments) {
  const std::string& level = arguments[2];
  if (level.size() > 1 || (!level.empty() && (level[0] < '1' || level[0] > '9'))) {
    return failure(format("Compression level out of range (1-9): {}", level));
  }
  const HeapDumpRequest request{.path = arguments[0], .gzip_level = std::atoi(level.c_str())};
  return Reply{.output = dump_heap_for_tool(thread, request, TRY(population_for(thread, arguments[1])))};
}

Reply show_flag(const std::string& name) {
  const std::optional<FlagValue> flag = find_flag(name);
  return {.output = flag ? as_option(*flag) + '\n' : format("no such flag '{}'\n", name)};
}

Reply set_flag(const std::string& name, const std::string& value) {
  const std::optional<std::string> error = change_flag(name, value, FlagOrigin::attach);
  return error ? failure(*error) : Reply{};
}

Result<Reply> dispatch(Thread& thread, std::string_view operation, const Arguments& arguments) {
  if (operation == "load") return load_agent(thread, arguments[0], arguments[1] == "true", arguments[2]);
  if (operation == "properties") return reply_with(list_system_properties(thread));
  if (operation == "agentProperties") return reply_with(bytes_from(thread, VmSupport::agent_properties));
  if (operation == "threaddump") return reply_with(report_threads(thread, arguments[0].find('l') != std::string::npos));
  if (operation == "inspectheap") return inspect(thread, arguments);
  if (operation == "dumpheap") return dump(thread, arguments);
  if (operation == "printflag") return show_flag(arguments[0]);
  if (operation == "setflag") return set_flag(arguments[0], arguments[1]);
  if (operation != "jcmd" && operation != "datadump") return failure(format("Operation {} not recognized!", operation));
  return reply_with(commands::run_commands(thread, commands::Caller::attached_tool,
                                           operation == "jcmd" ? arguments[0] : "JVMTI.data_dump"));
}

}  // namespace

Reply perform(Thread& thread, std::string_view operation, const Arguments& arguments) {
  Result<Reply> reply = dispatch(thread, operation, arguments);
  if (reply.ok()) return reply.value();
  Ref<Throwable> exception = thread.take_exception();
  Ref<String> message = exception->detail_message();
  return failure(exception->type().external_name() + (message ? ": " + to_modified_utf8(message) : ""));
}

Result<Reply> load_agent(Thread& thread, const std::string& library, bool is_path, const std::string& options) {
  if (!flags.enable_dynamic_agent_loading) {
    return failure("Dynamic agent loading is not enabled. Use -XX:+EnableDynamicAgentLoading to launch target VM.");
  }
  if (library == "instrument") TRY(load_module(thread, "java.instrument"));
  jvmti::AttachOutcome outcome =
      jvmti::attach_agent(thread, {.library = library, .options = options, .is_path = is_path});
  if (outcome.error) return failure(format("{} was not loaded.\n{}", library, *outcome.error));
  return Reply{.output = format("return code: {}\n", outcome.status)};
}

Result<std::string> list_system_properties(Thread& thread) { return bytes_from(thread, VmSupport::system_properties); }

}  // namespace carafe::attach
