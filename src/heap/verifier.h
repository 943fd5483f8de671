// Checks the heap's invariants, for -XX:+VerifyHeap.
#pragma once

#include "heap/spaces.h"

namespace carafe::heap {

// Follows every reference from the roots, and aborts at the first that is wrong. `moment` goes into the message.
// The cards are checked for references into regions up to `remembered`.
void verify_heap(Spaces& spaces, Rank remembered, const char* moment);

}  // namespace carafe::heap
