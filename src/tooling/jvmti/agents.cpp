#include "tooling/jvmti/agents.h"

#include <dlfcn.h>

#include <climits>

#include <algorithm>
#include <cstring>

#include "jni/invocation.h"
#include "tooling/jvmti/events.h"
#include "tooling/jvmti/idle_debugger.h"

namespace carafe::jvmti {
namespace {

using EntryPoint = jint(JavaVM*, char* options, void* reserved);

// Guarded by state_mutex().
std::vector<void*> libraries;

std::vector<void*> loaded_libraries() {
  std::scoped_lock lock(state_mutex());
  return libraries;
}

jint make_environment(void** result, jint version) {
  // Without an agent nobody has followed the VM's phases.
  if (!Environment::first() && stage == Stage::primordial && vm.has_reached(VmPhase::live)) stage = Stage::live;
  if (stage != Stage::loading_agents && !Thread::current()) return JNI_EDETACHED;
  *result = static_cast<jvmtiEnv*>(Environment::create(version));
  return *result ? JNI_OK : JNI_EVERSION;
}

// The JDK's own are opened by their real paths, so that they find their dependencies beside them.
void* open_library(const AgentOption& agent) {
  if (agent.is_path) return dlopen(agent.library.c_str(), RTLD_LAZY);
  std::string file = format("lib{}.so", agent.library);
  char real_path[PATH_MAX];
  bool is_in_jdk = realpath(format("{}/lib/{}", vm.java_home, file).c_str(), real_path) != nullptr;
  return dlopen(is_in_jdk ? real_path : file.c_str(), RTLD_LAZY);
}

AttachOutcome run_entry_point(const AgentOption& agent, const char* symbol) {
  void* library = open_library(agent);
  if (!library) {
    return {.error = format("Could not find agent library {} {}, with error: {}", agent.library,
                            agent.is_path ? "in absolute path" : "on the library path", dlerror())};
  }
  auto* entry_point = reinterpret_cast<EntryPoint*>(dlsym(library, symbol));
  if (!entry_point)
    return {.error = format("Could not find {} function in the agent library: {}", symbol, agent.library)};
  // Agents keep the text, and write to it.
  int status = entry_point(java_vm(), agent.options ? strdup(agent.options->c_str()) : nullptr, nullptr);
  std::scoped_lock lock(state_mutex());
  if (status == JNI_OK && std::ranges::count(libraries, library) == 0) libraries.push_back(library);
  return {.status = status};
}

}  // namespace

void load_agents() {
  tool_environment_maker = make_environment;
  if (vm.agents.empty()) return;
  stage = Stage::loading_agents;
  for (const AgentOption& agent : vm.agents) {
    note_loading_of_jdwp(agent.library == "jdwp");
    AttachOutcome outcome = run_entry_point(agent, "Agent_OnLoad");
    if (outcome.error) fail_start_up(*outcome.error);
    if (outcome.status == JNI_OK) continue;
    bool is_java_agent = agent.library == "instrument" && agent.options;
    fail_start_up(format("agent library failed to init: {}{}", agent.library,
                         is_java_agent ? format(" (-javaagent:{})", *agent.options) : ""));
  }
  stage = Stage::primordial;
}

AttachOutcome attach_agent(Thread& thread, const AgentOption& agent) {
  Posting scope(thread);
  SafeRegion native(thread);
  return run_entry_point(agent, "Agent_OnAttach");
}

void unload_agents() {
  for (void* library : loaded_libraries()) {
    if (auto* unload = reinterpret_cast<void (*)(JavaVM*)>(dlsym(library, "Agent_OnUnload"))) unload(java_vm());
  }
}

void* find_in_agents(const char* symbol) {
  for (void* library : loaded_libraries()) {
    if (void* address = dlsym(library, symbol)) return address;
  }
  return nullptr;
}

}  // namespace carafe::jvmti
