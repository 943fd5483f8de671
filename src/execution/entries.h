// The two entries of each Method. Both start at a stub that comes here, so nothing is made for a method before it is
// called, and no adapter before a call crosses from one tier to the other.
#pragma once

#include "execution/call_shape.h"
#include "runtime/thread.h"

namespace carafe {

void unlink_entries(Method& method);

// Sets the entry that such callers use. Throws for an abstract method.
Result<void> link_entry(Thread& thread, Method& method, Convention caller);

}  // namespace carafe
