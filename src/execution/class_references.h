// Where running code refers to classes other than through the heap, for those who unload them. The world is stopped.
#pragma once

#include "base/function_ref.h"
#include "execution/frame.h"
#include "runtime/lifetime.h"

namespace carafe {

// Those that must outlast the frame: its method's, or all that its compiled code names.
void for_each_lifetime_of(const Frame& frame, FunctionRef<void(Lifetime&)> visit);

// Empties each inline cache, in either tier, that remembers the index of an unloaded class.
void clear_caches_of_unloaded_classes();

}  // namespace carafe
