// Calling a native method through libffi.
#pragma once

#include "execution/portable/frame.h"

namespace carafe::portable {

// `frame` is the method's own, and the newest.
Result<Value> call_native(Thread& thread, Frame& frame);

// Reduces a result to the range of its type.
Value narrow(BasicType type, Value value);

}  // namespace carafe::portable
