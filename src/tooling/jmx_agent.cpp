// Starting the JMX agent at launch, and the commands ManagementAgent.*.
#include "tooling/jmx_agent.h"

#include "runtime/calls.h"
#include "runtime/strings.h"
#include "tooling/commands/command.h"
#include "tooling/monitoring.h"

namespace carafe {
namespace {

using commands::Arguments;
using commands::Command;
using commands::Parameter;

struct Agent : Object {
  JAVA_CLASS("jdk/internal/agent/Agent");
  JAVA_METHOD(start, "startAgent", "()V");
  JAVA_METHOD(start_local, "startLocalManagementAgent", "()V");
  JAVA_METHOD(start_remote, "startRemoteManagementAgent", "(Ljava/lang/String;)V");
  JAVA_METHOD(stop_remote, "stopRemoteManagementAgent", "()V");
  JAVA_METHOD(status, "getManagementAgentStatus", "()Ljava/lang/String;");
};

template <typename R = void, typename... Args>
Result<R> call_agent(Thread& thread, JavaMethod& method, const Args&... arguments) {
  TRY(load_module(thread, "jdk.management.agent"));
  return call<R>(thread, method, arguments...);
}

// Each sets the property of its name after "com.sun.management.".
constexpr Parameter settings[] = {
    {"config.file", "A file of further settings."},
    {"jmxremote.host", "The address to listen on."},
    {"jmxremote.port", "The registry's port."},
    {"jmxremote.rmi.port", "The connector's port."},
    {"jmxremote.local.port", "The port for local tools."},
    {"jmxremote.ssl", "Whether the connector uses TLS."},
    {"jmxremote.registry.ssl", "Whether the registry uses TLS."},
    {"jmxremote.authenticate", "Whether clients must log in."},
    {"jmxremote.password.file", "The users and their passwords."},
    {"jmxremote.access.file", "What each user may do."},
    {"jmxremote.login.config", "The JAAS entry to log in with."},
    {"jmxremote.ssl.enabled.cipher.suites", "The cipher suites to allow."},
    {"jmxremote.ssl.enabled.protocols", "The protocols to allow."},
    {"jmxremote.ssl.need.client.auth", "Whether clients need a certificate."},
    {"jmxremote.ssl.config.file", "A file that names the key stores."},
    {"jmxremote.autodiscovery", "Whether to announce the agent by JDP."},
    {"jdp.port", "The port of announcements.", commands::Type::integer},
    {"jdp.address", "Their address."},
    {"jdp.source_addr", "The address that they come from."},
    {"jdp.ttl", "Their time to live.", commands::Type::integer},
    {"jdp.pause", "The seconds between them.", commands::Type::integer},
    {"jdp.name", "The name that they carry."},
};

Result<std::string> start_remote(Thread& thread, const Arguments& arguments) {
  std::string properties;
  for (const Parameter& setting : settings) {
    if (const auto& value = arguments.text(setting.name)) {
      properties += format("{}com.sun.management.{}={}", properties.empty() ? "" : ",", setting.name, *value);
    }
  }
  Rooted text{thread, TRY(make_string(thread, properties))};
  TRY(call_agent(thread, Agent::start_remote, text));
  return "";
}

template <JavaMethod& method>
Result<std::string> run(Thread& thread, const Arguments&) {
  TRY(call_agent(thread, method));
  return "";
}

Result<std::string> show_status(Thread& thread, const Arguments&) {
  return to_modified_utf8(TRY(call_agent<Ref<String>>(thread, Agent::status))) + '\n';
}

DIAGNOSTIC_COMMANDS Command agent_commands[] = {
    {"ManagementAgent.start", "Starts the JMX agent for remote tools.", start_remote, settings, "Low", false},
    {"ManagementAgent.start_local", "Starts the JMX agent for local tools.", run<Agent::start_local>, {}, "Low", false},
    {"ManagementAgent.status", "Prints whether the JMX agent runs, and where.", show_status, {}, "Low", false},
    {"ManagementAgent.stop", "Stops the JMX agent for remote tools.", run<Agent::stop_remote>, {}, "Low", false},
};

}  // namespace

Result<void> start_jmx_agent(Thread& thread) { return call(thread, Agent::start); }

}  // namespace carafe
