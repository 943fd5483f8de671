// Primitive values in their wrapper objects.
#pragma once

#include "object/value.h"
#include "runtime/thread.h"

namespace carafe {

// Always a new object.
Result<Ref<Object>> box(Thread& thread, BasicType type, Value value);

// The primitive type that instances of `type` wrap, or `reference`.
BasicType boxed_type(const Class& type);
// `wrapper` must be one.
Value unbox(Ref<Object> wrapper);

}  // namespace carafe
