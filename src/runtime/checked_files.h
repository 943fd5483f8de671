// How the runtime learns that a class file has passed the format checks in an earlier run, so that it need only be
// indexed.
#pragma once

#include "base/digest.h"
#include "runtime/class_loading.h"

namespace carafe {

// Null without the warm cache. If the answer takes the class's content digest, that is left in `content`.
inline bool (*was_checked_before)(const ClassDefinition& definition, Digest& content) = nullptr;

}  // namespace carafe
