// How libverify reads the class that it verifies (runtime/old_verifier.h). It checks each index and tag before it asks,
// and gives each text back to JVM_ReleaseUTF.
#include <algorithm>
#include <cstdlib>

#include "jni/entry.h"
#include "runtime/access.h"
#include "runtime/class_versions.h"
#include "runtime/reflection.h"

namespace carafe {
namespace {

// JVM_ExceptionTableEntryType.
struct HandlerEntry {
  jint start;
  jint end;
  jint handler;
  jint catch_type;
};

// What a query of a member gives if the class does not declare it.
constexpr jint not_declared = -1;

// A class's metadata never moves, so only getting hold of it takes the running state.
Class& class_of(JNIEnv* env, jclass mirror) {
  RunningRegion running{Thread::of(env)};
  Class& type = *resolve_handle<ClassMirror>(mirror)->mirrored;
  return candidate_version && candidate_version->index == type.index ? *candidate_version : type;
}

const ClassFile& file_of(JNIEnv* env, jclass mirror) { return class_of(env, mirror).file; }
const Method& method_of(JNIEnv* env, jclass mirror, jint index) { return class_of(env, mirror).methods[index]; }

IndexList exceptions_of(const Method& method) {
  return index_list(*method.holder, method.info->attributes, "Exceptions");
}

const char* lend(std::string_view text) { return strndup(text.data(), text.size()); }

const char* lend_member_class(const ClassFile& file, jint index) {
  return lend(file.class_name(file.member_class_index(index)));
}

template <typename M>
jint modifiers_if_declared(const M* member) {
  return member ? modifiers_of(*member) : not_declared;
}

}  // namespace

CARAFE_EXPORT void JVM_ReleaseUTF(const char* text) { std::free(const_cast<char*>(text)); }

// The class.
CARAFE_EXPORT const char* JVM_GetClassNameUTF(JNIEnv* env, jclass type) { return lend(class_of(env, type).name); }
CARAFE_EXPORT jint JVM_GetClassFieldsCount(JNIEnv* env, jclass type) {
  return static_cast<jint>(class_of(env, type).fields.size());
}
CARAFE_EXPORT jint JVM_GetClassMethodsCount(JNIEnv* env, jclass type) {
  return static_cast<jint>(class_of(env, type).methods.size());
}
CARAFE_EXPORT jint JVM_GetFieldIxModifiers(JNIEnv* env, jclass type, jint index) {
  return modifiers_of(class_of(env, type).fields[index]);
}
CARAFE_EXPORT jboolean JVM_IsSameClassPackage(JNIEnv* env, jclass first, jclass second) {
  return is_same_package(class_of(env, first), class_of(env, second));
}

// Its constants.
CARAFE_EXPORT jint JVM_GetClassCPEntriesCount(JNIEnv* env, jclass type) {
  return static_cast<jint>(file_of(env, type).constant_count());
}
CARAFE_EXPORT void JVM_GetClassCPTypes(JNIEnv* env, jclass type, ConstantTag* tags) {
  const ClassFile& file = file_of(env, type);
  for (size_t i = 0; i < file.constant_count(); i++) tags[i] = file.tag(i);
}
CARAFE_EXPORT const char* JVM_GetCPClassNameUTF(JNIEnv* env, jclass type, jint index) {
  return lend(file_of(env, type).class_name(index));
}
CARAFE_EXPORT const char* JVM_GetCPFieldClassNameUTF(JNIEnv* env, jclass type, jint index) {
  return lend_member_class(file_of(env, type), index);
}
CARAFE_EXPORT const char* JVM_GetCPMethodClassNameUTF(JNIEnv* env, jclass type, jint index) {
  return lend_member_class(file_of(env, type), index);
}
CARAFE_EXPORT const char* JVM_GetCPMethodNameUTF(JNIEnv* env, jclass type, jint index) {
  return lend(file_of(env, type).member(index).name);
}
CARAFE_EXPORT const char* JVM_GetCPFieldSignatureUTF(JNIEnv* env, jclass type, jint index) {
  return lend(file_of(env, type).member(index).descriptor);
}
CARAFE_EXPORT const char* JVM_GetCPMethodSignatureUTF(JNIEnv* env, jclass type, jint index) {
  return lend(file_of(env, type).member(index).descriptor);
}
CARAFE_EXPORT jint JVM_GetCPFieldModifiers(JNIEnv* env, jclass type, jint index, jclass holder) {
  auto [name, descriptor] = file_of(env, type).member(index);
  return modifiers_if_declared(class_of(env, holder).find_declared_field(name, descriptor));
}
CARAFE_EXPORT jint JVM_GetCPMethodModifiers(JNIEnv* env, jclass type, jint index, jclass holder) {
  auto [name, descriptor] = file_of(env, type).member(index);
  return modifiers_if_declared(class_of(env, holder).find_declared_method(name, descriptor));
}

// Its methods. Carafe adds none of its own to a class.
CARAFE_EXPORT jboolean JVM_IsVMGeneratedMethodIx(JNIEnv*, jclass, jint) { return JNI_FALSE; }
CARAFE_EXPORT jboolean JVM_IsConstructorIx(JNIEnv* env, jclass type, jint index) {
  return method_of(env, type, index).is_constructor();
}
CARAFE_EXPORT const char* JVM_GetMethodIxNameUTF(JNIEnv* env, jclass type, jint index) {
  return lend(method_of(env, type, index).name());
}
CARAFE_EXPORT const char* JVM_GetMethodIxSignatureUTF(JNIEnv* env, jclass type, jint index) {
  return lend(method_of(env, type, index).descriptor());
}
CARAFE_EXPORT jint JVM_GetMethodIxModifiers(JNIEnv* env, jclass type, jint index) {
  return modifiers_of(method_of(env, type, index));
}
CARAFE_EXPORT jint JVM_GetMethodIxArgsSize(JNIEnv* env, jclass type, jint index) {
  return method_of(env, type, index).argument_slots;
}
CARAFE_EXPORT jint JVM_GetMethodIxExceptionsCount(JNIEnv* env, jclass type, jint index) {
  return static_cast<jint>(exceptions_of(method_of(env, type, index)).size());
}
CARAFE_EXPORT void JVM_GetMethodIxExceptionIndexes(JNIEnv* env, jclass type, jint index, uint16_t* constants) {
  IndexList exceptions = exceptions_of(method_of(env, type, index));
  for (size_t i = 0; i < exceptions.size(); i++) constants[i] = exceptions[i];
}

// Their code. Only the length is asked of a method that has none.
CARAFE_EXPORT jint JVM_GetMethodIxByteCodeLength(JNIEnv* env, jclass type, jint index) {
  const Method& method = method_of(env, type, index);
  return method.has_code() ? static_cast<jint>(method.code().length()) : 0;
}
CARAFE_EXPORT void JVM_GetMethodIxByteCode(JNIEnv* env, jclass type, jint index, uint8_t* copy) {
  if (const Method& method = method_of(env, type, index); method.has_code())
    std::ranges::copy(method.code().instructions(), copy);
}
CARAFE_EXPORT jint JVM_GetMethodIxLocalsCount(JNIEnv* env, jclass type, jint index) {
  return method_of(env, type, index).code().max_locals();
}
CARAFE_EXPORT jint JVM_GetMethodIxMaxStack(JNIEnv* env, jclass type, jint index) {
  return method_of(env, type, index).code().max_stack();
}
CARAFE_EXPORT jint JVM_GetMethodIxExceptionTableLength(JNIEnv* env, jclass type, jint index) {
  return method_of(env, type, index).code().handler_count();
}
CARAFE_EXPORT void JVM_GetMethodIxExceptionTableEntry(JNIEnv* env, jclass type, jint index, jint row,
                                                      HandlerEntry* entry) {
  auto [start, end, handler, catch_type] = method_of(env, type, index).code().handler(row);
  *entry = {.start = start, .end = end, .handler = handler, .catch_type = catch_type};
}

}  // namespace carafe
