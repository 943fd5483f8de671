// What the VM does when it dies of a signal: hs_err_pid<N>.log, its first part on standard error, and -XX:OnError.
#pragma once

#include <csignal>

#include "execution/x86_64/signal_context.h"

namespace carafe {

// Called in the signal's handler. A part that faults or hangs itself is cut short, and the next one follows.
void report_crash(const siginfo_t& signal, const SignalContext& context);

}  // namespace carafe
