// The work of System.arraycopy(), for the native method and for compiled code's leaf alike.
#pragma once

#include "heap/barrier.h"

namespace carafe {

// The checks come in this order, which is HotSpot's.
enum class ArrayCopy : uint8_t { done, null_array, wrong_types, wrong_range, wrong_element };

// The arrays differ. The elements before the first wrong one are copied.
inline ArrayCopy copy_checking_each(Ref<ObjectArray> from, int32_t from_index, Ref<ObjectArray> to, int32_t to_index,
                                    int32_t length) {
  const Class& bound = *to->type().element;
  for (int32_t i = 0; i < length; i++) {
    Ref<Object> element = from->get(from_index + i);
    if (element && !element->is_instance_of(bound)) return ArrayCopy::wrong_element;
    heap::store_element(to, to_index + i, element);
  }
  return ArrayCopy::done;
}

// Reaches no safepoint.
inline ArrayCopy try_to_copy_array(Ref<Array> from, int32_t from_index, Ref<Array> to, int32_t to_index,
                                   int32_t length) {
  if (!from || !to) return ArrayCopy::null_array;
  const Class& type = from->type();
  const Class& to_type = to->type();
  const bool holds_objects = type.kind == ClassKind::object_array;
  if (holds_objects ? to_type.kind != ClassKind::object_array : &type != &to_type || !type.is_array())
    return ArrayCopy::wrong_types;
  if ((from_index | to_index | length) < 0 || length > from->length() - from_index ||
      length > to->length() - to_index) {
    return ArrayCopy::wrong_range;
  }
  auto bytes = [&](int32_t count) { return static_cast<size_t>(count) << type.element_shift; };
  char* source = from->raw_elements() + bytes(from_index);
  char* target = to->raw_elements() + bytes(to_index);
  if (!holds_objects) {
    heap::move_elements(target, source, bytes(length), bytes(1));
  } else if (&type == &to_type || type.element->is_subtype_of(*to_type.element)) {
    heap::move_references(target, source, length);
  } else {
    return copy_checking_each(from.as<ObjectArray>(), from_index, to.as<ObjectArray>(), to_index, length);
  }
  return ArrayCopy::done;
}

}  // namespace carafe
