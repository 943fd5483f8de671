// The conversions that reflection applies to arguments and array elements: unboxing, then widening (JLS 5.1.2).
#pragma once

#include "object/value.h"
#include "runtime/thread.h"

namespace carafe {

// Each throws IllegalArgumentException if there is no such conversion to the primitive type `to`.
Result<Value> widen(Thread& thread, Value value, BasicType from, BasicType to);
Result<Value> unbox_and_widen(Thread& thread, Ref<Object> wrapper, BasicType to);

Thrown raise_argument_mismatch(Thread& thread);

}  // namespace carafe
