// The VM's side of `carafe record`. The command makes a private folder and holds a lock on it. A VM that is told of the
// folder records until it is stopped or ends, and then leaves its data there as PID.json. If the lock is given up
// before that, nobody waits for the data, and the recording is dropped.
#pragma once

#include "runtime/thread.h"

namespace carafe::recording {

// Starts one if the environment names a folder. No Java code need have run.
void record_from_launch(Thread& thread);

}  // namespace carafe::recording
