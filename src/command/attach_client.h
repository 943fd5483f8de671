// The client's side of HotSpot's attach protocol.
#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

namespace carafe::command {

// Has a running VM perform a command of `jcmd`, and returns its output. In `line`, a word with spaces stands in quotes.
// Throws if the process is no VM, cannot be reached, or refuses the command. No other process is sent a signal.
std::string ask_vm(pid_t process, std::string_view line);

}  // namespace carafe::command
