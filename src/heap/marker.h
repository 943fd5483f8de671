// Finds all that is reachable, and changes no object but the references that it clears.
#pragma once

#include "heap/spaces.h"

namespace carafe::heap {

// Adds every word of every live object to `live`, which starts empty. See References for `soft_deadline`.
void mark_heap(Spaces& spaces, Bitmap& live, int64_t soft_deadline);

}  // namespace carafe::heap
