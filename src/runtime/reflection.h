// Members as java.lang.reflect shows them, and how classes nest in one another's source.
//
// A reflected member names its Field or Method by `holder` and `slot`, the index in the holder's fields or methods.
#pragma once

#include "base/function_ref.h"
#include "runtime/thread.h"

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

// A Class[] of the types that `type_at` gives for each index.
Result<Ref<ObjectArray>> make_class_array(Thread& thread, size_t length, FunctionRef<Result<Class*>(size_t)> type_at);
Result<Ref<ObjectArray>> make_class_array(Thread& thread, std::span<Class* const> types);

// A copy of an attribute's content, and the text of a Signature attribute. Null if `table` has no such attribute.
Result<Ref<ByteArray>> copy_attribute(Thread& thread, const Class& type, Attributes table, std::string_view name);
Result<Ref<String>> generic_signature(Thread& thread, const Class& type, Attributes table);

// A row of the InnerClasses attribute (JVMS 4.7.6). An index of zero says that there is no such thing.
struct InnerClassRow {
  uint16_t inner_index;
  uint16_t outer_index;
  uint16_t simple_name_index;
  uint16_t access;
};

// The row in which a class describes itself; none for a top-level class.
std::optional<InnerClassRow> own_inner_class_row(const Class& type);

// As Class.getModifiers(): what the source said, which for a nested class is not what its file's header says.
int32_t source_modifiers(Class& type);

// The class of which `type` is a member, or null; and the members of `type`. Both throw IncompatibleClassChangeError if
// the two files disagree.
Result<Class*> declaring_class_of(Thread& thread, Class& type);
Result<std::vector<Class*>> member_classes_of(Thread& thread, Class& type);

// The EnclosingMethod attribute (JVMS 4.7.7) of a local or anonymous class.
struct EnclosingMethod {
  uint16_t class_index;
  uint16_t name_and_type_index;  // Zero in an initialiser.
};

std::optional<EnclosingMethod> enclosing_method_of(const Class& type);

}  // namespace carafe
