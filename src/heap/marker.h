// Finds all that is reachable, and changes no object but the references that it clears.
#pragma once

#include "heap/spaces.h"

namespace carafe::heap {

// Adds every word of every live object to `live`, which starts empty. Referents count as strong unless the
// discovery of references has been started.
void mark_heap(Spaces& spaces, Bitmap& live);

// Calls `visit` with each marked object below `end` and its size, in order. It may overwrite the object.
template <typename Visit>
void for_each_marked(const Bitmap& live, Word end, Visit&& visit) {
  for (Word object = live.first_in(0, end); object < end;) {
    size_t size = object_size(object_at(object));
    visit(object, size);
    object = live.first_in(object + words_in(size), end);
  }
}

}  // namespace carafe::heap
