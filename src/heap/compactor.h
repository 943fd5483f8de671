// Slides all live objects to the bottom of the heap, in order and across the boundaries of regions. All become old.
//
// An object's new place is computed, not stored in it: a side table has the new place of each card's first live word,
// and the mark bits say how many live words come before the object on its card. So one pass both updates and moves.
//
// The hard case is a hashed object, which grows by a word when it moves. The table notes those too. There is always
// room for that word, since an object that moves at all moves down by at least one.
#pragma once

#include "heap/spaces.h"

namespace carafe::heap {

// `live` has every word of every live object. Weak roots to other objects are cleared.
void compact_heap(Spaces& spaces, const Bitmap& live);

}  // namespace carafe::heap
