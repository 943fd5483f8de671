// What the flags ask for when the Java heap or the room for classes runs out, and the commands that users give for
// that.
#pragma once

#include "runtime/thread.h"

namespace carafe {

// Runs first, in the running state, so that a heap dump is complete before a command or a flag ends the process.
inline void (*out_of_memory_listener)(Thread& thread, std::string_view message) = nullptr;

// Only the first call does anything.
void act_on_out_of_memory(Thread& thread, std::string_view message);

// Does not return if that call has been made, and is going to end the process.
void give_way_to_out_of_memory(Thread& thread);

// Runs the value of OnError or OnOutOfMemoryError in a shell, and waits for it. Nothing but the process's id is put
// into the command, so no name or message can become part of it.
void run_user_command(std::string_view flag, const std::string& pattern, int output);

}  // namespace carafe
