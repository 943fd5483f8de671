#include "jdk/widening.h"

#include "runtime/boxing.h"
#include "runtime/field_access.h"

namespace carafe {

Result<Value> widen(Thread& thread, Value value, BasicType from, BasicType to) {
  if (from == to) return value;
  if (!is_widening(from, to)) return raise_argument_mismatch(thread);
  return with_primitive_type(from, [&]<typename From>(From) {
    return with_primitive_type(to, [&]<typename To>(To) { return Value(static_cast<To>(value.as<From>())); });
  });
}

Result<Value> unbox_and_widen(Thread& thread, Ref<Object> wrapper, BasicType to) {
  if (!wrapper) return thread.raise<IllegalArgumentException>();
  BasicType from = boxed_type(wrapper->type());
  if (from == BasicType::reference) return raise_argument_mismatch(thread);
  return widen(thread, unbox(wrapper), from, to);
}

Thrown raise_argument_mismatch(Thread& thread) {
  return thread.raise<IllegalArgumentException>("argument type mismatch");
}

}  // namespace carafe
