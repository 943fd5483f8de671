// What the VM says on standard error when it dies of a signal.
#pragma once

#include <csignal>

#include "execution/x86_64/signal_context.h"

namespace carafe {

// Called in the signal's handler. A part that faults itself is cut short, and the next one follows.
void print_crash_report(const siginfo_t& signal, const SignalContext& context);

}  // namespace carafe
