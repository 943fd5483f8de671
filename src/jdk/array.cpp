// java.lang.reflect.Array. A jvalue and a Value both keep a narrow value in their first bytes.
#include "jdk/widening.h"
#include "jni/entry.h"
#include "runtime/allocation.h"
#include "runtime/boxing.h"
#include "runtime/class_loading.h"
#include "runtime/field_access.h"

namespace carafe {
namespace {

enum class Elements : bool { any, primitive };

struct Element {
  size_t offset;
  BasicType type;
};

Result<int32_t> length_of(Thread& thread, Ref<Object> array) {
  if (!array) return thread.raise<NullPointerException>();
  if (!array->type().is_array()) return thread.raise<IllegalArgumentException>("Argument is not an array");
  return array.as<Array>()->length();
}

// Reaches a safepoint only when it throws.
Result<Element> locate(Thread& thread, Ref<Object> array, int32_t index, Elements allowed) {
  int32_t length = TRY(length_of(thread, array));
  const Class& type = array->type();
  if (allowed == Elements::primitive && type.kind != ClassKind::primitive_array) {
    return thread.raise<IllegalArgumentException>("Argument is not an array of primitive type");
  }
  if (index < 0 || index >= length) return thread.raise<ArrayIndexOutOfBoundsException>();
  return Element{.offset = Array::elements_offset + (static_cast<size_t>(index) << type.element_shift),
                 .type = type.element->basic_type()};
}

Result<Ref<Object>> get(Thread& thread, Ref<Object> array, int32_t index) {
  auto [offset, type] = TRY(locate(thread, array, index, Elements::any));
  if (type == BasicType::reference) return array->reference_at(offset);
  return box(thread, type, load_value(array, offset, type));
}

Result<jvalue> get_primitive(Thread& thread, Ref<Object> array, int32_t index, BasicType wanted) {
  auto [offset, type] = TRY(locate(thread, array, index, Elements::primitive));
  return std::bit_cast<jvalue>(TRY(widen(thread, load_value(array, offset, type), type, wanted)));
}

Result<void> set(Thread& thread, Ref<Object> array, int32_t index, Ref<Object> value) {
  // This comes before the check of the index.
  if (!value && array && array->type().kind == ClassKind::primitive_array)
    return thread.raise<IllegalArgumentException>();
  auto [offset, type] = TRY(locate(thread, array, index, Elements::any));
  if (type == BasicType::reference && value && !value->is_instance_of(*array->type().element)) {
    return thread.raise<IllegalArgumentException>("array element type mismatch");
  }
  store_value(array, offset, type, type == BasicType::reference ? value : TRY(unbox_and_widen(thread, value, type)));
  return {};
}

Result<void> set_primitive(Thread& thread, Ref<Object> array, int32_t index, jvalue value, BasicType given) {
  auto [offset, type] = TRY(locate(thread, array, index, Elements::primitive));
  store_value(array, offset, type, TRY(widen(thread, std::bit_cast<Value>(value), given, type)));
  return {};
}

Result<Ref<Array>> make(Thread& thread, Class* element, std::span<const int32_t> lengths) {
  if (!element) return thread.raise<NullPointerException>();
  if (lengths.empty() || lengths.size() > max_dimensions) return thread.raise<IllegalArgumentException>();
  for (int32_t length : lengths) {
    if (length < 0) return thread.raise<NegativeArraySizeException>("{}", length);
  }
  size_t dimensions = element->name.find_first_not_of('[') + lengths.size();
  if (dimensions > max_dimensions || element->basic_type() == BasicType::void_) {
    return thread.raise<IllegalArgumentException>();
  }
  Class* type = element;
  for (size_t i = 0; i < lengths.size(); i++) type = TRY(array_class_of(thread, *type));
  return allocate_multi_array(thread, *type, lengths);
}

Result<Ref<Array>> make_nested(Thread& thread, Class* element, Ref<IntArray> lengths) {
  if (!lengths) return thread.raise<NullPointerException>();
  return make(thread, element, std::vector(lengths->elements().begin(), lengths->elements().end()));
}

}  // namespace

CARAFE_EXPORT jint JVM_GetArrayLength(JNIEnv* env, jobject array) { return enter<length_of>(env, array); }
CARAFE_EXPORT jobject JVM_GetArrayElement(JNIEnv* env, jobject array, jint index) {
  return enter<get>(env, array, index);
}
CARAFE_EXPORT jvalue JVM_GetPrimitiveArrayElement(JNIEnv* env, jobject array, jint index, jint type) {
  return enter<get_primitive>(env, array, index, type);
}
CARAFE_EXPORT void JVM_SetArrayElement(JNIEnv* env, jobject array, jint index, jobject value) {
  enter<set>(env, array, index, value);
}
CARAFE_EXPORT void JVM_SetPrimitiveArrayElement(JNIEnv* env, jobject array, jint index, jvalue value,
                                                unsigned char type) {
  enter<set_primitive>(env, array, index, value, type);
}
CARAFE_EXPORT jobject JVM_NewArray(JNIEnv* env, jclass element, jint length) {
  return enter<make>(env, element, std::span(&length, 1));
}
CARAFE_EXPORT jobject JVM_NewMultiArray(JNIEnv* env, jclass element, jintArray lengths) {
  return enter<make_nested>(env, element, lengths);
}

}  // namespace carafe
