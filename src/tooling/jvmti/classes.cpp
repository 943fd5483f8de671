// The functions that describe classes and single objects.
#include "tooling/jvmti/classes.h"

#include <functional>

#include "runtime/allocation.h"
#include "runtime/class_loading.h"
#include "runtime/inner_classes.h"
#include "tooling/jvmti/functions.h"

namespace carafe::jvmti {
namespace {

bool is_defined(Class& type) {
  if (!type.mirror || type.is_primitive()) return false;
  return type.is_array() || type.is_hidden || type.loader->find_loaded(type.name) == &type;
}

template <typename Range>
jvmtiError give_classes(Call call, const Range& types, jint& count, jclass*& list) {
  return give_list(types, count, list, [&](const Class* type) { return call.local(*type); });
}

jvmtiError get_loaded_classes(Call call, jint& count, jclass*& list) {
  return give_classes(call, loaded_classes(), count, list);
}

jvmtiError get_loader_classes(Call call, MaybeNull object, jint& count, jclass*& list) {
  if (object && !LoaderObject::java_class.has_instance(object.get())) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  Loader& loader = Loader::of(object.get().as<LoaderObject>());
  std::vector<Class*> types = loaded_classes();
  std::erase_if(types, [&](Class* type) { return find_loaded_class(loader, type->name) != type; });
  return give_classes(call, types, count, list);
}

jvmtiError get_signature(Call, Class& type, char** signature, char** generic) {
  if (signature) *signature = copy_for_agent(signature_of(type));
  if (generic)
    *generic = type.has_class_file() ? copy_attribute_text(type.file, type.file.attributes, "Signature") : nullptr;
  return ok;
}

jvmtiError get_status(Call, Class& type, jint& status) {
  if (!type.has_class_file()) {
    status = type.is_array() ? JVMTI_CLASS_STATUS_ARRAY : JVMTI_CLASS_STATUS_PRIMITIVE;
    return ok;
  }
  status = type.is_linked() ? JVMTI_CLASS_STATUS_VERIFIED | JVMTI_CLASS_STATUS_PREPARED : 0;
  if (type.is_initialized()) status |= JVMTI_CLASS_STATUS_INITIALIZED;
  if (type.state == ClassState::erroneous) status |= JVMTI_CLASS_STATUS_ERROR;
  return ok;
}

jvmtiError get_source_file(Call, Class& type, char*& name) {
  name = type.has_class_file() ? copy_attribute_text(type.file, type.file.attributes, "SourceFile") : nullptr;
  return name ? ok : JVMTI_ERROR_ABSENT_INFORMATION;
}

jvmtiError get_debug_extension(Call, Class& type, char*& text) {
  if (!type.has_class_file()) return JVMTI_ERROR_ABSENT_INFORMATION;
  std::optional<Bytes> content = type.file.find_attribute(type.file.attributes, "SourceDebugExtension");
  if (!content || content->empty()) return JVMTI_ERROR_ABSENT_INFORMATION;
  text = copy_for_agent({reinterpret_cast<const char*>(content->data()), content->size()});
  return ok;
}

jvmtiError get_modifiers(Call, Class& type, jint& modifiers) {
  modifiers = source_modifiers(type) | (type.has_class_file() ? type.access & acc_super : 0);
  return ok;
}

jvmtiError check_prepared(const Class& type) {
  return !type.has_class_file() || type.is_linked() ? ok : JVMTI_ERROR_CLASS_NOT_PREPARED;
}

template <auto members, typename Id>
jvmtiError get_members(Call, Class& type, jint& count, Id*& list) {
  TRY_JVMTI(check_prepared(type));
  return give_list(type.*members, count, list, [](auto& member) { return id_of(member); });
}

jvmtiError get_interfaces(Call call, Class& type, jint& count, jclass*& list) {
  TRY_JVMTI(check_prepared(type));
  return give_classes(call, type.has_class_file() ? type.interfaces : std::span<Class*>(), count, list);
}

jvmtiError get_version(Call, Class& type, jint& minor, jint& major) {
  if (!type.has_class_file()) return JVMTI_ERROR_ABSENT_INFORMATION;
  minor = type.file.minor_version;
  major = type.file.major_version;
  return ok;
}

jvmtiError get_constant_pool(Call, Class& type, jint& count, jint& size, unsigned char*& bytes) {
  if (!type.has_class_file()) return JVMTI_ERROR_ABSENT_INFORMATION;
  // The count follows the magic number and the version. The class's flags, name and superclass follow the pool.
  constexpr size_t count_offset = 8;
  constexpr size_t first_offset = count_offset + 2;
  Bytes file = type.file.bytes;
  count = read_u2(&file[count_offset]);
  return give_list(file.subspan(first_offset, type.file.interfaces_offset - 6 - first_offset), size, bytes);
}

template <auto test>
jvmtiError ask(Call, Class& type, jboolean& result) {
  result = std::invoke(test, type) ? JNI_TRUE : JNI_FALSE;
  return ok;
}

jvmtiError get_loader(Call call, Class& type, jobject& loader) {
  loader = call.local(type.mirror->class_loader());
  return ok;
}

jvmtiError get_object_size(Call, Handle<Object> object, jlong& size) {
  size = static_cast<jlong>(align_up(object->data_size(), object_alignment));
  return ok;
}

jvmtiError get_hash_code(Call, Handle<Object> object, jint& hash) {
  hash = identity_hash(object.get());
  return ok;
}

}  // namespace

std::vector<Class*> loaded_classes() {
  std::vector<Class*> types;
  for (Class* type : registered_classes()) {
    if (is_defined(*type)) types.push_back(type);
  }
  return types;
}

char* copy_attribute_text(const ClassFile& file, Attributes table, std::string_view name) {
  std::optional<Bytes> content = file.find_attribute(table, name);
  return content ? copy_for_agent(file.utf8(read_u2(content->data()))) : nullptr;
}

std::string signature_of(Class& type) {
  std::string signature = type.descriptor();
  if (type.innermost_element().is_hidden) signature[signature.rfind('+')] = '.';
  return signature;
}

bool is_modifiable(const Class& type) { return type.has_class_file() && !type.is_hidden; }

void add_class_functions(Table& table) {
  table.GetLoadedClasses = entry<get_loaded_classes>;
  table.GetClassLoaderClasses = entry<get_loader_classes>;
  table.GetClassSignature = entry<get_signature, started>;
  table.GetClassStatus = entry<get_status, started>;
  table.GetSourceFileName = entry<get_source_file, started, Can::get_source_file_name>;
  table.GetSourceDebugExtension = entry<get_debug_extension, started, Can::get_source_debug_extension>;
  table.GetClassModifiers = entry<get_modifiers, started>;
  table.GetClassMethods = entry<get_members<&Class::methods, jmethodID>, started>;
  table.GetClassFields = entry<get_members<&Class::fields, jfieldID>, started>;
  table.GetImplementedInterfaces = entry<get_interfaces, started>;
  table.GetClassVersionNumbers = entry<get_version, started>;
  table.GetConstantPool = entry<get_constant_pool, started, Can::get_constant_pool>;
  table.IsInterface = entry<ask<&Class::is_interface>, started>;
  table.IsArrayClass = entry<ask<&Class::is_array>, started>;
  table.IsModifiableClass = entry<ask<is_modifiable>, started>;
  table.GetClassLoader = entry<get_loader, started>;
  table.GetObjectSize = entry<get_object_size, started>;
  table.GetObjectHashCode = entry<get_hash_code, started>;
}

}  // namespace carafe::jvmti
