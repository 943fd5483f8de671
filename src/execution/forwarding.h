// A Method that has been replaced by another passes every call on to it, so that whatever still names it works.
#pragma once

#include "object/class.h"

namespace carafe {

// The world is stopped. Both take the same arguments.
void forward_calls(Method& method, Method& successor);

// Null unless calls are passed on.
Method* forwarding_target(const Method& method);

}  // namespace carafe
