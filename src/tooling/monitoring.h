// Connects the VM to whatever watches it. Nothing listens until something has a use for it, and no timer runs: the heap
// and the runtime report their changes.
#pragma once

#include "runtime/thread.h"
#include "runtime/vm_flags.h"

namespace carafe {

// While the class library starts. From here on SIGQUIT is answered, and a VM that lives long enough gets its counters.
Result<void> start_monitoring(Thread& thread);
// The VM is live. Ends the process if the options ask for a JMX agent that does not start.
void open_to_tools(Thread& thread);

// Has the heap and the runtime report from now on. The caller holds no lock.
void listen_for_changes();

// Sets a manageable flag, or gives the reason why not.
std::optional<std::string> change_flag(std::string_view name, std::string_view value, FlagOrigin origin);

// Of all that have ever been loaded, without arrays. The first call stops the world.
int64_t loaded_class_count(Thread& thread);

// Asks the JVMTI agents to write out what they have.
void request_data_dump(Thread& thread);

// Makes a module of the JDK available that the program has not asked for.
Result<void> load_module(Thread& thread, std::string_view name);

}  // namespace carafe
