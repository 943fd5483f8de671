// Primitive values in their wrapper objects.
#pragma once

#include "object/value.h"
#include "runtime/thread.h"

namespace carafe {

// Always a new object.
Result<Ref<Object>> box(Thread& thread, BasicType type, Value value);

// The primitive type that instances of `type` wrap, or `reference`.
BasicType boxed_type(const Class& type);
JavaClass& wrapper_class(BasicType primitive);
// `wrapper` must be one.
Value unbox(Ref<Object> wrapper);

// Whether JLS 5.1.2 converts the one primitive type to the other, which is not the same.
bool is_widening(BasicType from, BasicType to);

}  // namespace carafe
