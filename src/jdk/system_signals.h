// The thread that answers signals.
#pragma once

#include "runtime/thread.h"

namespace carafe {

struct DispatcherDuties {
  void (*on_quit)(Thread& thread);
  // Runs once, when os::monotonic_nanos() reaches that time. A short program thus pays for no thread to run it.
  void (*errand)(Thread& thread);
  int64_t errand_time;
};

// Starts the thread that passes signals on to jdk.internal.misc.Signal. Signals that came earlier have waited for it.
// Not for use under -Xrs.
Result<void> start_signal_dispatcher(Thread& thread, DispatcherDuties duties);

}  // namespace carafe
