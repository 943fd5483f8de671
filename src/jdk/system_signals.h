// Signals that Java code handles, and the thread dump that SIGQUIT asks for.
#pragma once

#include "runtime/thread.h"

namespace carafe {

// Starts the thread that passes signals on to jdk.internal.misc.Signal. Signals that came earlier have waited for it.
Result<void> start_signal_dispatcher(Thread& thread);

// Every Java thread's state, frames and monitors, in the layout of HotSpot's dumps.
std::string dump_threads(Thread& thread);

}  // namespace carafe
