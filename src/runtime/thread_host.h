// What the operating system knows of the calling thread: its name, and what happens when its stack runs out.
#pragma once

#include <string>

#include "base/os.h"

namespace carafe {

void set_host_thread_name(const std::string& name);

// Java code checks its own depth, but native code does not. This makes sure that its overflow faults, and that the
// fault's handler has a stack to run on. A guard page or signal stack that the thread has already stays in use.
void guard_native_stack(os::StackBounds stack);
// Before the thread detaches.
void unguard_native_stack();

}  // namespace carafe
