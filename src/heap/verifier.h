// Checks the heap's invariants, for -XX:+VerifyHeap.
#pragma once

#include "heap/spaces.h"

namespace carafe::heap {

// Follows every reference from the roots, and aborts at the first that is wrong. `moment` goes into the message.
void verify_heap(Spaces& spaces, const char* moment);

}  // namespace carafe::heap
