// JNI's functions for arrays. A critical section pins its array, so that collections go on meanwhile.
#include <algorithm>

#include "jni/functions.h"
#include "runtime/allocation.h"
#include "runtime/bytecode_errors.h"
#include "runtime/garbage_collection.h"
#include "runtime/initialization.h"

namespace carafe {
namespace {

jsize length_of(Thread&, Ref<Array> array) { return array->length(); }

Result<Ref<ObjectArray>> new_object_array(Thread& thread, jsize length, Class& element_type, Handle<Object> initial) {
  TRY(initialize_class(thread, element_type.innermost_element()));
  Ref<ObjectArray> array = TRY(allocate_object_array(thread, element_type, length));
  for (jsize i = 0; initial && i < length; i++) heap::store_element(array, i, initial.get());
  return array;
}

Result<Ref<Object>> get_element(Thread& thread, Ref<ObjectArray> array, jsize index) {
  if (index < 0 || index >= array->length()) return raise_index_out_of_bounds(thread, index, array->length());
  return array->get(index);
}

Result<void> set_element(Thread& thread, Ref<ObjectArray> array, jsize index, Ref<Object> value) {
  if (index < 0 || index >= array->length()) return raise_index_out_of_bounds(thread, index, array->length());
  if (value && !value->is_instance_of(*array->type().element)) {
    std::string place = source_type_name(array->type().name);
    place.insert(place.find('[') + 1, std::to_string(index));
    return thread.raise<ArrayStoreException>("type mismatch: can not store {} to {}", value->type().external_name(),
                                             place);
  }
  heap::store_element(array, index, value);
  return {};
}

template <typename T>
Result<Ref<Array>> new_array(Thread& thread, jsize length) {
  return allocate_primitive_array(thread, basic_type_of_jni<T>(), length);
}

template <typename T>
Result<T*> get_elements(Thread& thread, Ref<PrimitiveArray<T>> array, jboolean* is_copy) {
  T* copy = TRY(allocate_copy<T>(thread, array->length(), is_copy));
  std::copy_n(array->elements().data(), array->length(), copy);
  return copy;
}

template <typename T>
void release_elements(Thread&, Ref<PrimitiveArray<T>> array, T* copy, jint mode) {
  if (mode != JNI_ABORT) std::copy_n(copy, array->length(), array->elements().data());
  if (mode != JNI_COMMIT) std::free(copy);
}

Result<void> check_region(Thread& thread, Ref<Array> array, jsize start, jsize length) {
  if (length < 0) return thread.raise<ArrayIndexOutOfBoundsException>("Length {} is negative", length);
  if (start < 0 || start > array->length() - length) {
    return thread.raise<ArrayIndexOutOfBoundsException>("Array region {}..{} out of bounds for length {}", start,
                                                        int64_t{start} + length, array->length());
  }
  return {};
}

template <typename T>
Result<void> get_region(Thread& thread, Ref<PrimitiveArray<T>> array, jsize start, jsize length, T* to) {
  TRY(check_region(thread, array, start, length));
  std::copy_n(array->elements().data() + start, length, to);
  return {};
}

template <typename T>
Result<void> set_region(Thread& thread, Ref<PrimitiveArray<T>> array, jsize start, jsize length, const T* from) {
  TRY(check_region(thread, array, start, length));
  std::copy_n(from, length, array->elements().data() + start);
  return {};
}

void* get_critical(Thread&, Ref<Array> array, jboolean* is_copy) {
  if (is_copy) *is_copy = JNI_FALSE;
  pin_object(array);
  return array->raw_elements();
}

// The mode means nothing where no copy was made.
void release_critical(Thread&, Ref<Array> array, void*, jint) { unpin_object(array); }

}  // namespace

#define ADD_PRIMITIVE_ARRAY(Name, T)                                 \
  table.New##Name##Array = entered<new_array<T>>;                    \
  table.Get##Name##ArrayElements = entered<get_elements<T>>;         \
  table.Release##Name##ArrayElements = entered<release_elements<T>>; \
  table.Get##Name##ArrayRegion = entered<get_region<T>>;             \
  table.Set##Name##ArrayRegion = entered<set_region<T>>;

void add_array_functions(JniTable& table) {
  table.GetArrayLength = entered<length_of>;
  table.NewObjectArray = entered<new_object_array>;
  table.GetObjectArrayElement = entered<get_element>;
  table.SetObjectArrayElement = entered<set_element>;
  table.GetPrimitiveArrayCritical = entered<get_critical>;
  table.ReleasePrimitiveArrayCritical = entered<release_critical>;
  JNI_PRIMITIVE_TYPES(ADD_PRIMITIVE_ARRAY)
}

}  // namespace carafe
