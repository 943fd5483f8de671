// Members as java.lang.reflect shows them.
//
// A reflected member names its Field or Method by `holder` and `slot`, the index in the holder's fields or methods.
#pragma once

#include "runtime/allocation.h"

namespace carafe {

struct FieldObject : Object {
  JAVA_CLASS("java/lang/reflect/Field");
  JAVA_FIELD(Ref<ClassMirror>, holder, "clazz");
  JAVA_FIELD(int32_t, slot, "slot");
  JAVA_FIELD(Ref<String>, name, "name");
  JAVA_FIELD(Ref<ClassMirror>, field_type, "type");
  JAVA_FIELD(int32_t, modifiers, "modifiers");
  JAVA_FIELD(bool, trusted_final, "trustedFinal");
  JAVA_FIELD(Ref<String>, signature, "signature");
  JAVA_FIELD(Ref<ByteArray>, annotations, "annotations");
};

// Method and Constructor each declare these fields, so their offsets differ.
#define EXECUTABLE_FIELDS                                          \
  JAVA_FIELD(Ref<ClassMirror>, holder, "clazz");                   \
  JAVA_FIELD(int32_t, slot, "slot");                               \
  JAVA_FIELD(Ref<ObjectArray>, parameter_types, "parameterTypes"); \
  JAVA_FIELD(Ref<ObjectArray>, exception_types, "exceptionTypes"); \
  JAVA_FIELD(int32_t, modifiers, "modifiers");                     \
  JAVA_FIELD(Ref<String>, signature, "signature");                 \
  JAVA_FIELD(Ref<ByteArray>, annotations, "annotations");          \
  JAVA_FIELD(Ref<ByteArray>, parameter_annotations, "parameterAnnotations")

struct MethodObject : Object {
  JAVA_CLASS("java/lang/reflect/Method");
  EXECUTABLE_FIELDS;
  JAVA_FIELD(Ref<String>, name, "name");
  JAVA_FIELD(Ref<ClassMirror>, result_type, "returnType");
  JAVA_FIELD(Ref<ByteArray>, annotation_default, "annotationDefault");
};

struct ConstructorObject : Object {
  JAVA_CLASS("java/lang/reflect/Constructor");
  EXECUTABLE_FIELDS;
};

#undef EXECUTABLE_FIELDS

// Each makes a new object, and loads the classes that the member's descriptor and `throws` clause name.
Result<Ref<Object>> reflect_field(Thread& thread, Field& field);
// A Constructor for a constructor, or else a Method.
Result<Ref<Object>> reflect_method(Thread& thread, Method& method);

Field& reflected_field(Ref<Object> field);
// Of a Method or a Constructor.
Method& reflected_method(Ref<Object> executable);

// An array of `element_type`, filled with the Result<Ref> that `element_at` gives for each index. That may collect.
template <typename ElementAt>
Result<Ref<ObjectArray>> make_array(Thread& thread, Class& element_type, size_t length, ElementAt element_at) {
  Rooted<ObjectArray> array{thread, TRY(allocate_object_array(thread, element_type, static_cast<int32_t>(length)))};
  for (int32_t i = 0; i < array->length(); i++) {
    Ref<Object> element = TRY(element_at(i));
    heap::store_element(array.get(), i, element);
  }
  return array.get();
}

template <typename Element, typename ElementAt>
Result<Ref<ObjectArray>> make_array(Thread& thread, size_t length, ElementAt element_at) {
  return make_array(thread, *TRY(Element::java_class.load(thread)), length, element_at);
}

Result<Ref<ObjectArray>> make_string_array(Thread& thread, std::span<const std::string_view> texts);
Result<Ref<ObjectArray>> make_class_array(Thread& thread, std::span<Class* const> types);

// Sets the fields in which the release's Class keeps what older ones ask the VM for.
void describe_in_mirror(Ref<ClassMirror> mirror, Class& type);

// Class.getName(), which the mirror remembers.
Result<Ref<String>> class_name_string(Thread& thread, const Class& type);

// The access flags that have a meaning (JVMS 4.5, 4.6).
inline int32_t modifiers_of(const Field& field) { return field.access() & 0x50df; }
inline int32_t modifiers_of(const Method& method) { return method.access() & 0x1dff; }

inline constexpr std::string_view visible_annotations = "RuntimeVisibleAnnotations";
inline constexpr std::string_view visible_type_annotations = "RuntimeVisibleTypeAnnotations";

// The indexes in an attribute that is only a table of them, such as Exceptions. Empty if there is no such attribute.
IndexList index_list(const Class& type, Attributes table, std::string_view name);

// A copy of an attribute's content, and the text of a Signature attribute. Null if `table` has no such attribute.
Result<Ref<ByteArray>> copy_attribute(Thread& thread, const Class& type, Attributes table, std::string_view name);
Result<Ref<String>> generic_signature(Thread& thread, const Class& type, Attributes table);

}  // namespace carafe
