// From settled options to a VM that can run `main`.
#pragma once

#include "runtime/thread.h"

namespace carafe {

// Attaches the calling thread as "main", and leaves it running. A failure ends the process.
Thread& start_vm();

}  // namespace carafe
