// JNI's functions that read and write fields.
#include "jni/functions.h"
#include "runtime/field_access.h"

namespace carafe {
namespace {

// The class that native code passes for a static field may be a subclass of the one that has it.
Ref<Object> place_of(Ref<Object> object, Field& field) {
  return field.is_static() ? Ref<Object>(field.holder->mirror) : object;
}

template <typename T>
Held<T> get_field(Thread&, Ref<Object> object, Field& field) {
  Value value = load_field(place_of(object, field), field);
  // The field may be a Reference's referent.
  if (heap::DirectEmitter emit; std::is_same_v<T, jobject>) heap::after_weak_load(emit, value.as<Ref<Object>>());
  return value.as<Held<T>>();
}

template <typename T>
void set_field(Thread&, Ref<Object> object, Field& field, Held<T> value) {
  store_field(place_of(object, field), field, value);
}

}  // namespace

#define ADD_ACCESSORS(Name, T)                          \
  table.Get##Name##Field = entered<get_field<T>>;       \
  table.GetStatic##Name##Field = entered<get_field<T>>; \
  table.Set##Name##Field = entered<set_field<T>>;       \
  table.SetStatic##Name##Field = entered<set_field<T>>;

void add_field_functions(JniTable& table) {
  JNI_PRIMITIVE_TYPES(ADD_ACCESSORS)
  ADD_ACCESSORS(Object, jobject)
}

}  // namespace carafe
