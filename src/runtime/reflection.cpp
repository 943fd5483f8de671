#include "runtime/reflection.h"

#include <algorithm>

#include "runtime/class_loading.h"
#include "runtime/class_versions.h"
#include "runtime/inner_classes.h"
#include "runtime/strings.h"

namespace carafe {
namespace {

Result<Ref<ObjectArray>> parameter_types(Thread& thread, const Method& method) {
  std::vector<Class*> types;
  for (std::string_view parameter : Parameters(method.descriptor())) {
    types.push_back(TRY(load_type_for(thread, *method.holder, parameter)));
  }
  return make_class_array(thread, types);
}

Result<Ref<ObjectArray>> exception_types(Thread& thread, const Method& method) {
  Class& holder = *method.holder;
  IndexList indexes = index_list(holder, method.info->attributes, "Exceptions");
  return make_array<ClassMirror>(thread, indexes.size(), [&](size_t i) -> Result<Ref<Object>> {
    return TRY(load_class_for(thread, holder, holder.file.class_name(indexes[i])))->mirror;
  });
}

// What a Field, a Method and a Constructor have in common.
template <typename T, typename M>
Result<Ref<T>> reflect_member(Thread& thread, const M& member, std::span<M> siblings) {
  const Class& holder = *member.holder;
  Rooted<T> object{thread, TRY(allocate<T>(thread))};
  object->set_holder(holder.mirror);
  object->set_slot(static_cast<int32_t>(&member - siblings.data()));
  object->set_modifiers(modifiers_of(member));
  Ref<String> signature = TRY(generic_signature(thread, holder, member.info->attributes));
  object->set_signature(signature);
  Ref<ByteArray> annotations = TRY(copy_attribute(thread, holder, member.info->attributes, visible_annotations));
  object->set_annotations(annotations);
  return object.get();
}

template <typename T>
Result<Ref<T>> reflect_executable(Thread& thread, const Method& method) {
  Rooted<T> object{thread, TRY(reflect_member<T>(thread, method, method.holder->methods))};
  Ref<ObjectArray> parameters = TRY(parameter_types(thread, method));
  object->set_parameter_types(parameters);
  Ref<ObjectArray> exceptions = TRY(exception_types(thread, method));
  object->set_exception_types(exceptions);
  Ref<ByteArray> annotations =
      TRY(copy_attribute(thread, *method.holder, method.info->attributes, "RuntimeVisibleParameterAnnotations"));
  object->set_parameter_annotations(annotations);
  return object.get();
}

template <typename T>
Method& method_in_slot(Ref<T> executable) {
  return member_in_slot(*executable->holder()->mirrored, &Class::methods, executable->slot());
}

}  // namespace

Result<Ref<Object>> reflect_field(Thread& thread, Field& field) {
  Class* type = TRY(load_type_for(thread, *field.holder, field.descriptor()));
  Rooted<FieldObject> object{thread, TRY(reflect_member<FieldObject>(thread, field, field.holder->fields))};
  object->set_field_type(type->mirror);
  object->set_trusted_final(field.is_trusted_final());
  // The class library compares the names of members by identity.
  Ref<String> name = TRY(intern(thread, field.name()));
  object->set_name(name);
  return object.get();
}

Result<Ref<Object>> reflect_method(Thread& thread, Method& method) {
  if (method.is_constructor()) return TRY(reflect_executable<ConstructorObject>(thread, method));
  Rooted<MethodObject> object{thread, TRY(reflect_executable<MethodObject>(thread, method))};
  Class* result_type = TRY(load_type_for(thread, *method.holder, result_of(method.descriptor())));
  object->set_result_type(result_type->mirror);
  Ref<String> name = TRY(intern(thread, method.name()));
  object->set_name(name);
  Ref<ByteArray> value = TRY(copy_attribute(thread, *method.holder, method.info->attributes, "AnnotationDefault"));
  object->set_annotation_default(value);
  return object.get();
}

Field& reflected_field(Ref<Object> field) {
  Ref<FieldObject> object = field.as<FieldObject>();
  return member_in_slot(*object->holder()->mirrored, &Class::fields, object->slot());
}

Method& reflected_method(Ref<Object> executable) {
  if (MethodObject::java_class.has_instance(executable)) return method_in_slot(executable.as<MethodObject>());
  return method_in_slot(executable.as<ConstructorObject>());
}

Result<Ref<ObjectArray>> make_string_array(Thread& thread, std::span<const std::string_view> texts) {
  return make_array<String>(thread, texts.size(), [&](size_t i) { return make_string(thread, texts[i]); });
}

Result<Ref<ObjectArray>> make_class_array(Thread& thread, std::span<Class* const> types) {
  return make_array<ClassMirror>(thread, types.size(),
                                 [&](size_t i) -> Result<Ref<Object>> { return types[i]->mirror; });
}

void describe_in_mirror(Ref<ClassMirror> mirror, Class& type) {
  if (!jdk_has(Change::mirror_facts)) return;
  mirror->set_modifiers(source_modifiers(type));
  mirror->set_is_primitive(type.is_primitive());
}

Result<Ref<String>> class_name_string(Thread& thread, const Class& type) {
  if (Ref<String> known = type.mirror->name()) return known;
  Ref<String> name = TRY(intern(thread, type.external_name()));
  type.mirror->set_name(name);
  return name;
}

IndexList index_list(const Class& type, Attributes table, std::string_view name) {
  std::optional<Bytes> content = type.file.find_attribute(table, name);
  return content ? IndexList(content->data()) : IndexList();
}

Result<Ref<ByteArray>> copy_attribute(Thread& thread, const Class& type, Attributes table, std::string_view name) {
  std::optional<Bytes> content = type.file.find_attribute(table, name);
  if (!content) return nullptr;
  Ref<Array> copy = TRY(allocate_primitive_array(thread, BasicType::byte, static_cast<int32_t>(content->size())));
  std::ranges::copy(*content, copy->raw_elements());
  return copy.as<ByteArray>();
}

Result<Ref<String>> generic_signature(Thread& thread, const Class& type, Attributes table) {
  std::optional<Bytes> content = type.file.find_attribute(table, "Signature");
  if (!content) return nullptr;
  return make_string(thread, type.file.utf8(read_u2(content->data())));
}

}  // namespace carafe
