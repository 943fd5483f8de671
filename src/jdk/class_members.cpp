// The fields, methods, constructors, parameters and record components of a class, always in declaration order.
#include "jdk/constant_pool.h"
#include "jni/entry.h"
#include "runtime/class_loading.h"
#include "runtime/initialization.h"
#include "runtime/reflection.h"
#include "runtime/strings.h"

namespace carafe {
namespace {

struct ParameterObject : Object {
  JAVA_CLASS("java/lang/reflect/Parameter");
  JAVA_FIELD(Ref<String>, name, "name");
  JAVA_FIELD(int32_t, modifiers, "modifiers");
  JAVA_FIELD(Ref<Object>, executable, "executable");
  JAVA_FIELD(int32_t, index, "index");
};

struct RecordComponent : Object {
  JAVA_CLASS("java/lang/reflect/RecordComponent");
  JAVA_FIELD(Ref<ClassMirror>, holder, "clazz");
  JAVA_FIELD(Ref<String>, name, "name");
  JAVA_FIELD(Ref<ClassMirror>, component_type, "type");
  JAVA_FIELD(Ref<Object>, accessor, "accessor");
  JAVA_FIELD(Ref<String>, signature, "signature");
  JAVA_FIELD(Ref<ByteArray>, annotations, "annotations");
  JAVA_FIELD(Ref<ByteArray>, type_annotations, "typeAnnotations");
};

Result<Ref<ObjectArray>> declared_fields(Thread& thread, Class& type, bool public_only) {
  if (type.has_class_file()) TRY(link_class(thread, type));
  std::vector<Field*> fields;
  for (Field& field : type.fields) {
    if (field.is_public() || !public_only) fields.push_back(&field);
  }
  return make_array<FieldObject>(thread, fields.size(), [&](size_t i) { return reflect_field(thread, *fields[i]); });
}

// T is MethodObject or ConstructorObject.
template <typename T>
Result<Ref<ObjectArray>> declared_executables(Thread& thread, Class& type, bool public_only) {
  if (type.has_class_file()) TRY(link_class(thread, type));
  std::vector<Method*> methods;
  for (Method& method : type.methods) {
    bool is_of_kind = method.is_constructor() == std::is_same_v<T, ConstructorObject> && !method.is_class_initializer();
    if (is_of_kind && !method.has_hint(hint_injected) && (method.is_public() || !public_only))
      methods.push_back(&method);
  }
  return make_array<T>(thread, methods.size(), [&](size_t i) { return reflect_method(thread, *methods[i]); });
}

template <auto reflected>
Result<Ref<ByteArray>> type_annotations(Thread& thread, Ref<Object> object) {
  const auto& member = reflected(object);
  return copy_attribute(thread, *member.holder, member.info->attributes, visible_type_annotations);
}

// Null without a MethodParameters attribute (JVMS 4.7.24). The class library checks the count, names and flags.
Result<Ref<ObjectArray>> method_parameters(Thread& thread, Handle<Object> executable) {
  const Method& method = reflected_method(executable.get());
  const ClassFile& file = method.holder->file;
  std::optional<Bytes> content = file.find_attribute(method.info->attributes, "MethodParameters");
  if (!content) return nullptr;
  return make_array<ParameterObject>(thread, content->front(), [&](int32_t i) -> Result<Ref<Object>> {
    const uint8_t* row = &(*content)[1 + (4 * i)];
    Rooted<String> name{thread};
    if (uint16_t name_index = read_u2(row)) {
      TRY(check_constant(thread, file, name_index, {ConstantTag::utf8}));
      name = TRY(make_string(thread, file.utf8(name_index)));
    }
    Ref<ParameterObject> parameter = TRY(allocate<ParameterObject>(thread));
    parameter->set_name(name.get());
    parameter->set_modifiers(read_u2(row + 2));
    parameter->set_executable(executable.get());
    parameter->set_index(i);
    return parameter;
  });
}

Result<Ref<Object>> reflect_component(Thread& thread, Class& record, NameAndType declared, Attributes attributes) {
  Class* type = TRY(load_type_for(thread, record, declared.descriptor));
  Rooted<RecordComponent> component{thread, TRY(allocate<RecordComponent>(thread))};
  component->set_holder(record.mirror);
  component->set_component_type(type->mirror);
  Ref<String> name = TRY(intern(thread, declared.name));
  component->set_name(name);
  if (Method* method = record.find_declared_method(declared.name, format("(){}", declared.descriptor));
      method && !method->is_static()) {
    Ref<Object> accessor = TRY(reflect_method(thread, *method));
    component->set_accessor(accessor);
  }
  if (Rooted<String> text{thread, TRY(generic_signature(thread, record, attributes))}) {
    Ref<String> signature = TRY(intern(thread, text));
    component->set_signature(signature);
  }
  Ref<ByteArray> annotations = TRY(copy_attribute(thread, record, attributes, visible_annotations));
  component->set_annotations(annotations);
  annotations = TRY(copy_attribute(thread, record, attributes, visible_type_annotations));
  component->set_type_annotations(annotations);
  return component.get();
}

const uint8_t* skip_attributes(const uint8_t* table) {
  const uint8_t* next = table + 2;
  for (int left = read_u2(table); left > 0; left--) next += 6 + read_u4(next + 2);
  return next;
}

// From the Record attribute (JVMS 4.7.30).
Result<Ref<ObjectArray>> record_components(Thread& thread, Class& type) {
  const ClassFile& file = type.file;
  std::optional<Bytes> content = type.has_class_file() ? file.find_attribute(file.attributes, "Record") : std::nullopt;
  if (!content) return nullptr;
  const uint8_t* next = content->data() + 2;
  return make_array<RecordComponent>(thread, read_u2(content->data()), [&](size_t) {
    NameAndType declared{.name = file.utf8(read_u2(next)), .descriptor = file.utf8(read_u2(next + 2))};
    const uint8_t* table = next + 4;
    next = skip_attributes(table);
    return reflect_component(thread, type, declared, static_cast<Attributes>(table - file.bytes.data()));
  });
}

}  // namespace

CARAFE_EXPORT jobjectArray JVM_GetClassDeclaredFields(JNIEnv* env, jclass type, jboolean public_only) {
  return enter<declared_fields>(env, type, public_only);
}
CARAFE_EXPORT jobjectArray JVM_GetClassDeclaredMethods(JNIEnv* env, jclass type, jboolean public_only) {
  return enter<declared_executables<MethodObject>>(env, type, public_only);
}
CARAFE_EXPORT jobjectArray JVM_GetClassDeclaredConstructors(JNIEnv* env, jclass type, jboolean public_only) {
  return enter<declared_executables<ConstructorObject>>(env, type, public_only);
}
CARAFE_EXPORT jbyteArray JVM_GetFieldTypeAnnotations(JNIEnv* env, jobject field) {
  return enter<type_annotations<reflected_field>>(env, field);
}
CARAFE_EXPORT jbyteArray JVM_GetMethodTypeAnnotations(JNIEnv* env, jobject executable) {
  return enter<type_annotations<reflected_method>>(env, executable);
}
CARAFE_EXPORT jobjectArray JVM_GetMethodParameters(JNIEnv* env, jobject executable) {
  return enter<method_parameters>(env, executable);
}
CARAFE_EXPORT jobjectArray JVM_GetRecordComponents(JNIEnv* env, jclass type) {
  return enter<record_components>(env, type);
}

}  // namespace carafe
