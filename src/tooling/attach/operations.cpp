#include "tooling/attach/operations.h"

#include "base/flags.h"
#include "jdk/system_signals.h"
#include "runtime/calls.h"
#include "runtime/strings.h"
#include "tooling/commands/command.h"
#include "tooling/jvmti/agents.h"
#include "tooling/jvmti/events.h"

namespace carafe::attach {
namespace {

struct Modules : Object {
  JAVA_CLASS("jdk/internal/module/Modules");
  JAVA_METHOD(load_module, "loadModule", "(Ljava/lang/String;)Ljava/lang/Module;");
};

struct VmSupport : Object {
  JAVA_CLASS("jdk/internal/vm/VMSupport");
  JAVA_METHOD(system_properties, "serializePropertiesToByteArray", "()[B");
  JAVA_METHOD(agent_properties, "serializeAgentPropertiesToByteArray", "()[B");
};

Result<Reply> reply_with_bytes_of(Thread& thread, JavaMethod& method) {
  Ref<ByteArray> bytes = TRY(call<Ref<ByteArray>>(thread, method));
  return Reply{.output = std::string(bytes->raw_elements(), bytes->length())};
}

Result<Reply> run_diagnostic_command(Thread& thread, std::string_view line) {
  return Reply{.output = TRY(commands::run_commands(thread, commands::Caller::attached_tool, line))};
}

Result<Reply> dispatch(Thread& thread, std::string_view operation, const Arguments& arguments) {
  if (operation == "load") return load_agent(thread, arguments[0], arguments[1] == "true", arguments[2]);
  if (operation == "properties") return list_system_properties(thread);
  if (operation == "agentProperties") return reply_with_bytes_of(thread, VmSupport::agent_properties);
  if (operation == "threaddump") return Reply{.output = dump_threads(thread)};
  if (operation == "inspectheap") return run_diagnostic_command(thread, "GC.class_histogram");
  if (operation == "jcmd") return run_diagnostic_command(thread, arguments[0]);
  if (operation != "datadump") return failure(format("Operation {} not recognized!", operation));
  SafeRegion native(thread);
  jvmti::post_without_thread(JVMTI_EVENT_DATA_DUMP_REQUEST);
  return Reply{};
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
  if (library == "instrument") {
    Rooted<String> module{thread, TRY(make_string(thread, "java.instrument"))};
    TRY(call(thread, Modules::load_module, module));
  }
  jvmti::AttachOutcome outcome =
      jvmti::attach_agent(thread, {.library = library, .options = options, .is_path = is_path});
  if (outcome.error) return failure(format("{} was not loaded.\n{}", library, *outcome.error));
  return Reply{.output = format("return code: {}\n", outcome.status)};
}

Result<Reply> list_system_properties(Thread& thread) {
  return reply_with_bytes_of(thread, VmSupport::system_properties);
}

}  // namespace carafe::attach
