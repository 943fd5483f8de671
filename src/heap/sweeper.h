// Makes the gaps between the objects of an old region usable again. It may run beside the program, as it reads only
// the sizes of live objects, and writes only where none is.
#pragma once

#include "heap/spaces.h"

namespace carafe::heap {

// Whether a marking has left enough room in the region.
bool is_worth_sweeping(const Spaces& spaces, size_t region);

// Hands the region's holes to the old space. No buffer has memory in the region.
void sweep(Spaces& spaces, size_t region);

}  // namespace carafe::heap
