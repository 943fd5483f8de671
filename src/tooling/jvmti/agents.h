// Agents' libraries: loading them at launch or into the running VM, and unloading them at its end.
#pragma once

#include <optional>
#include <string>

#include "runtime/vm.h"

namespace carafe::jvmti {

// Lets GetEnv make environments, and loads the agents that the options name. It comes before the heap and the engine,
// as agents set properties and capabilities that those depend on. An agent that fails ends the process.
void load_agents();

struct AttachOutcome {
  std::optional<std::string> error;  // Why Agent_OnAttach could not be called.
  int status = 0;                    // What it returned.
};

// The thread is running.
AttachOutcome attach_agent(Thread& thread, const AgentOption& agent);

void unload_agents();
void* find_in_agents(const char* symbol);

}  // namespace carafe::jvmti
