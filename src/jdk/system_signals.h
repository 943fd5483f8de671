// Signals that Java code handles, and the thread dump that SIGQUIT asks for.
#pragma once

#include "runtime/thread.h"

namespace carafe {

// Starts the thread that passes signals on to jdk.internal.misc.Signal. Signals that came earlier have waited for it.
Result<void> start_signal_dispatcher(Thread& thread);

// Sees SIGQUIT first, and returns whether the signal was meant for it, as one from a tool that wants to attach is.
inline bool (*quit_listener)(Thread& thread) = nullptr;

// Every Java thread's state, frames and monitors, in the layout of HotSpot's dumps.
std::string dump_threads(Thread& thread);

}  // namespace carafe
