// java.lang.Class: what a class says of itself and of its relatives. Its members are in class_members.cpp.
#include "jni/entry.h"
#include "runtime/access.h"
#include "runtime/inner_classes.h"
#include "runtime/reflection.h"
#include "runtime/resolution.h"
#include "runtime/strings.h"

namespace carafe {
namespace {

bool is_interface(Thread&, Class& type) { return type.is_interface(); }
bool is_array(Thread&, Class& type) { return type.is_array(); }
bool is_primitive(Thread&, Class& type) { return type.is_primitive(); }
bool is_hidden(Thread&, Class& type) { return type.has_class_file() && type.is_hidden; }
bool is_record(Thread&, Class& type) { return type.has_class_file() && type.is_record(); }
int32_t modifiers(Thread&, Class& type) { return source_modifiers(type); }
int32_t access_flags(Thread&, Class& type) { return type.has_class_file() ? type.access : source_modifiers(type); }
int32_t file_version(Thread&, Class& type) {
  return type.has_class_file() ? (type.file.minor_version << 16) | type.file.major_version : highest_supported_version;
}
Result<Ref<String>> name(Thread& thread, Class& type) { return class_name_string(thread, type); }
Ref<Object> protection_domain(Thread&, Class& type) { return type.innermost_element().mirror->protection_domain(); }

Result<Ref<ObjectArray>> interfaces(Thread& thread, Class& type) { return make_class_array(thread, type.interfaces); }

Result<Ref<Object>> signers(Thread& thread, Ref<ClassMirror> mirror) {
  Rooted<Object> signers{thread, mirror->signers()};
  return signers ? clone_object(thread, signers) : nullptr;
}

void set_signers(Thread&, Class& type, Ref<ObjectArray> signers) {
  if (type.has_class_file()) type.mirror->set_signers(signers);
}

Result<Ref<String>> signature(Thread& thread, Class& type) {
  return type.has_class_file() ? generic_signature(thread, type, type.file.attributes) : nullptr;
}

Result<Ref<ByteArray>> attribute(Thread& thread, Class& type, std::string_view name) {
  return type.has_class_file() ? copy_attribute(thread, type, type.file.attributes, name) : nullptr;
}

Result<Ref<ObjectArray>> member_classes(Thread& thread, Class& type) {
  return make_class_array(thread, TRY(member_classes_of(thread, type)));
}

Result<Ref<String>> simple_binary_name(Thread& thread, Class& type) {
  std::optional<InnerClassRow> row = own_inner_class_row(type);
  return row && row->simple_name_index != 0 ? make_string(thread, type.file.utf8(row->simple_name_index)) : nullptr;
}

// The enclosing class, then the method's name and descriptor, which are null in an initialiser.
Result<Ref<ObjectArray>> enclosing_method(Thread& thread, Class& type) {
  std::optional<EnclosingMethod> enclosing = enclosing_method_of(type);
  if (!enclosing) return nullptr;
  return make_array<JavaLangObject>(thread, 3, [&](size_t i) -> Result<Ref<Object>> {
    if (i == 0) return TRY(resolve_class(thread, type, enclosing->class_index))->mirror;
    if (enclosing->name_and_type_index == 0) return nullptr;
    NameAndType method = type.file.name_and_type(enclosing->name_and_type_index);
    return TRY(make_string(thread, i == 1 ? method.name : method.descriptor));
  });
}

// The classes in NestMembers or PermittedSubclasses, without those that cannot be resolved.
Result<std::vector<Class*>> listed_classes(Thread& thread, Class& type, std::string_view attribute_name) {
  std::vector<Class*> classes;
  IndexList indexes = index_list(type, type.file.attributes, attribute_name);
  for (size_t i = 0; i < indexes.size(); i++) {
    Class* listed = resolve_class(thread, type, indexes[i]).value_or(nullptr);
    if (thread.has_pending<VirtualMachineError>()) return Thrown{};
    thread.take_exception();
    if (listed && listed->has_class_file()) classes.push_back(listed);
  }
  return classes;
}

Result<bool> are_nestmates(Thread& thread, Class& first, Class& second) {
  Class* host = TRY(nest_host_of(thread, first));
  return host == TRY(nest_host_of(thread, second));
}

Result<Ref<ObjectArray>> nest_members(Thread& thread, Class& type) {
  Class* host = TRY(nest_host_of(thread, type));
  std::vector<Class*> members{host};
  for (Class* listed : TRY(listed_classes(thread, *host, "NestMembers"))) {
    if (TRY(nest_host_of(thread, *listed)) == host) members.push_back(listed);
  }
  return make_class_array(thread, members);
}

// Null unless the class is sealed.
Result<Ref<ObjectArray>> permitted_subclasses(Thread& thread, Class& type) {
  constexpr std::string_view attribute_name = "PermittedSubclasses";
  if (!type.has_class_file() || !type.file.find_attribute(type.file.attributes, attribute_name)) return nullptr;
  return make_class_array(thread, TRY(listed_classes(thread, type, attribute_name)));
}

}  // namespace

CARAFE_EXPORT jboolean JVM_IsInterface(JNIEnv* env, jclass type) { return enter<is_interface>(env, type); }
CARAFE_EXPORT jboolean JVM_IsArrayClass(JNIEnv* env, jclass type) { return enter<is_array>(env, type); }
CARAFE_EXPORT jboolean JVM_IsPrimitiveClass(JNIEnv* env, jclass type) { return enter<is_primitive>(env, type); }
CARAFE_EXPORT jboolean JVM_IsHiddenClass(JNIEnv* env, jclass type) { return enter<is_hidden>(env, type); }
CARAFE_EXPORT jboolean JVM_IsRecord(JNIEnv* env, jclass type) { return enter<is_record>(env, type); }
CARAFE_EXPORT jint JVM_GetClassModifiers(JNIEnv* env, jclass type) { return enter<modifiers>(env, type); }
CARAFE_EXPORT jint JVM_GetClassAccessFlags(JNIEnv* env, jclass type) { return enter<access_flags>(env, type); }
CARAFE_EXPORT jint JVM_GetClassFileVersion(JNIEnv* env, jclass type) { return enter<file_version>(env, type); }
CARAFE_EXPORT jstring JVM_InitClassName(JNIEnv* env, jclass type) { return enter<name>(env, type); }
CARAFE_EXPORT jobject JVM_GetProtectionDomain(JNIEnv* env, jclass type) { return enter<protection_domain>(env, type); }
CARAFE_EXPORT jobjectArray JVM_GetClassInterfaces(JNIEnv* env, jclass type) { return enter<interfaces>(env, type); }
CARAFE_EXPORT jobjectArray JVM_GetClassSigners(JNIEnv* env, jclass type) { return enter<signers>(env, type); }
CARAFE_EXPORT void JVM_SetClassSigners(JNIEnv* env, jclass type, jobjectArray array) {
  enter<set_signers>(env, type, array);
}
CARAFE_EXPORT jstring JVM_GetClassSignature(JNIEnv* env, jclass type) { return enter<signature>(env, type); }
CARAFE_EXPORT jbyteArray JVM_GetClassAnnotations(JNIEnv* env, jclass type) {
  return enter<attribute>(env, type, visible_annotations);
}
CARAFE_EXPORT jbyteArray JVM_GetClassTypeAnnotations(JNIEnv* env, jclass type) {
  return enter<attribute>(env, type, visible_type_annotations);
}
CARAFE_EXPORT jobjectArray JVM_GetDeclaredClasses(JNIEnv* env, jclass type) { return enter<member_classes>(env, type); }
CARAFE_EXPORT jclass JVM_GetDeclaringClass(JNIEnv* env, jclass type) { return enter<declaring_class_of>(env, type); }
CARAFE_EXPORT jstring JVM_GetSimpleBinaryName(JNIEnv* env, jclass type) { return enter<simple_binary_name>(env, type); }
CARAFE_EXPORT jobjectArray JVM_GetEnclosingMethodInfo(JNIEnv* env, jclass type) {
  return enter<enclosing_method>(env, type);
}
CARAFE_EXPORT jboolean JVM_AreNestMates(JNIEnv* env, jclass first, jclass second) {
  return enter<are_nestmates>(env, first, second);
}
CARAFE_EXPORT jclass JVM_GetNestHost(JNIEnv* env, jclass type) { return enter<nest_host_of>(env, type); }
CARAFE_EXPORT jobjectArray JVM_GetNestMembers(JNIEnv* env, jclass type) { return enter<nest_members>(env, type); }
CARAFE_EXPORT jobjectArray JVM_GetPermittedSubclasses(JNIEnv* env, jclass type) {
  return enter<permitted_subclasses>(env, type);
}

}  // namespace carafe
