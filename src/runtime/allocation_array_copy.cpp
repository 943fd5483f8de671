// System.arraycopy(). Its checks come in HotSpot's order, with HotSpot's messages.
#include "runtime/allocation.h"

namespace carafe {
namespace {

std::string_view element_name(const Class& array_type) {
  return array_type.kind == ClassKind::object_array ? "object array" : facts_of(array_type.element_type).name;
}

bool have_same_layout(const Class& from, const Class& to) {
  return from.kind == ClassKind::object_array ? to.kind == ClassKind::object_array : from.is_array() && &from == &to;
}

[[gnu::cold]] Thrown raise_mismatch(Thread& thread, std::string_view from_element, std::string_view to_element) {
  return thread.raise<ArrayStoreException>("arraycopy: type mismatch: can not copy {}[] into {}[]", from_element,
                                           to_element);
}

[[gnu::cold]] Thrown raise_wrong_types(Thread& thread, const Class& from, const Class& to) {
  if (from.is_array() && to.is_array()) return raise_mismatch(thread, element_name(from), element_name(to));
  return thread.raise<ArrayStoreException>("arraycopy: {} type {} is not an array",
                                           from.is_array() ? "destination" : "source",
                                           (from.is_array() ? to : from).external_name());
}

[[gnu::cold]] Thrown raise_wrong_range(Thread& thread, Ref<Array> from, int64_t from_index, Ref<Array> to,
                                       int64_t to_index, int32_t length) {
  auto out_of_bounds = [&](std::string_view which, int64_t index, Ref<Array> array) {
    return thread.raise<ArrayIndexOutOfBoundsException>("arraycopy: {} index {} out of bounds for {}[{}]", which, index,
                                                        element_name(array->type()), array->length());
  };
  if (from_index < 0) return out_of_bounds("source", from_index, from);
  if (to_index < 0) return out_of_bounds("destination", to_index, to);
  if (length < 0) return thread.raise<ArrayIndexOutOfBoundsException>("arraycopy: length {} is negative", length);
  if (from_index + length > from->length()) return out_of_bounds("last source", from_index + length, from);
  return out_of_bounds("last destination", to_index + length, to);
}

[[gnu::cold]] Thrown raise_wrong_element(Thread& thread, const Class& from_element, const Class& to_element) {
  if (!to_element.is_subtype_of(from_element)) {
    return raise_mismatch(thread, from_element.external_name(), to_element.external_name());
  }
  return thread.raise<ArrayStoreException>(
      "arraycopy: element type mismatch: can not cast one of the elements of {}[] to the type of the destination "
      "array, {}",
      from_element.external_name(), to_element.external_name());
}

// The arrays differ, and the elements before the first wrong one are copied.
Result<void> copy_checked(Thread& thread, Ref<ObjectArray> from, int32_t from_index, Ref<ObjectArray> to,
                          int32_t to_index, int32_t length) {
  const Class& bound = *to->type().element;
  for (int32_t i = 0; i < length; i++) {
    Ref<Object> element = from->get(from_index + i);
    if (element && !element->is_instance_of(bound)) return raise_wrong_element(thread, *from->type().element, bound);
    heap::store_element(to, to_index + i, element);
  }
  return {};
}

}  // namespace

Result<void> copy_array(Thread& thread, Ref<Object> from, int32_t from_index, Ref<Object> to, int32_t to_index,
                        int32_t length) {
  if (!from || !to) return thread.raise<NullPointerException>();
  const Class& from_type = from->type();
  const Class& to_type = to->type();
  if (!have_same_layout(from_type, to_type)) return raise_wrong_types(thread, from_type, to_type);
  Ref<Array> source = from.as<Array>();
  Ref<Array> target = to.as<Array>();
  if ((from_index | to_index | length) < 0 || length > source->length() - from_index ||
      length > target->length() - to_index) {
    return raise_wrong_range(thread, source, from_index, target, to_index, length);
  }

  auto bytes = [&](int32_t count) { return static_cast<size_t>(count) << from_type.element_shift; };
  const char* first_from = source->raw_elements() + bytes(from_index);
  char* first_to = target->raw_elements() + bytes(to_index);
  if (from_type.kind == ClassKind::primitive_array) {
    heap::move_elements(first_to, first_from, bytes(length), bytes(1));
  } else if (&from_type == &to_type || from_type.element->is_subtype_of(*to_type.element)) {
    heap::move_references(first_to, first_from, length);
  } else {
    return copy_checked(thread, from.as<ObjectArray>(), from_index, to.as<ObjectArray>(), to_index, length);
  }
  return {};
}

}  // namespace carafe
