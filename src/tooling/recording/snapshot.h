// What a recording says of the VM as it is at the end.
#pragma once

#include "runtime/thread.h"

namespace carafe::recording {

// The members "process", "memory" and "warm", as JSON. Collects the heap, unless that is large.
std::string describe_vm(Thread& thread);

}  // namespace carafe::recording
