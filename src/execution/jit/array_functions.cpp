#include "execution/jit/array_functions.h"

#include "heap/barrier.h"
#include "machine/leaves.h"

namespace carafe::jit::functions {
namespace {

// Those before an element that does not fit are copied again by the interpreter.
int64_t copy_checked(Ref<ObjectArray> from, int32_t from_index, Ref<ObjectArray> to, int32_t to_index, int32_t length) {
  const Class& bound = *to->type().element;
  for (int32_t i = 0; i < length; i++) {
    Ref<Object> element = from->get(from_index + i);
    if (element && !element->is_instance_of(bound)) return declined;
    heap::store_element(to, to_index + i, element);
  }
  return 0;
}

}  // namespace

void copy_elements(Ref<Array> from, Ref<Array> to) {
  int shift = from->type().element_shift;
  heap::move_elements(to->raw_elements(), from->raw_elements(), static_cast<size_t>(from->length()) << shift,
                      1U << shift);
}

int64_t copy_array(Ref<Array> from, int32_t from_index, Ref<Array> to, int32_t to_index, int32_t length) {
  if (!from || !to) return declined;
  const Class& type = from->type();
  const Class& to_type = to->type();
  bool holds_objects = type.kind == ClassKind::object_array;
  if (holds_objects ? to_type.kind != ClassKind::object_array : &type != &to_type || !type.is_array()) return declined;
  if ((from_index | to_index | length) < 0 || length > from->length() - from_index ||
      length > to->length() - to_index) {
    return declined;
  }
  auto bytes = [&](int32_t count) { return static_cast<size_t>(count) << type.element_shift; };
  char* source = from->raw_elements() + bytes(from_index);
  char* target = to->raw_elements() + bytes(to_index);
  if (!holds_objects) {
    heap::move_elements(target, source, bytes(length), bytes(1));
  } else if (&type == &to_type || type.element->is_subtype_of(*to_type.element)) {
    heap::move_references(reinterpret_cast<HeapReference*>(target), reinterpret_cast<HeapReference*>(source), length);
  } else {
    return copy_checked(from.as<ObjectArray>(), from_index, to.as<ObjectArray>(), to_index, length);
  }
  return 0;
}

}  // namespace carafe::jit::functions
