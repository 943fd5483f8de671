// The JDK's own agent, which serves the platform beans to other processes.
#pragma once

#include "runtime/thread.h"

namespace carafe {

// As the properties com.sun.management.* configure it.
Result<void> start_jmx_agent(Thread& thread);

}  // namespace carafe
