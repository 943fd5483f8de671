// Which classes the image may hold initialised: those whose initialiser does the same in every run, and does nothing
// but set their own static fields. All others are initialised anew in each run, in the usual order.
#pragma once

#include "base/hash_map.h"
#include "runtime/thread.h"

namespace carafe::image {

// Of the bootstrap loader's initialised classes, after a run that has left each method that it called with a state.
// Their static fields are put back to what their initialisers left in them. The initialisers of `trusted` are not
// looked into.
HashSet<Class*> restore_pure_classes(Thread& thread, std::span<Class* const> classes, const HashSet<Class*>& trusted);

// Zeroes a static field.
void clear_static(const Field& field);

}  // namespace carafe::image
