// jdk.internal.reflect.ConstantPool, through which the class library reads the constants that annotations name. Each
// native is given the pool's opaque `constantPoolOop`, which here is the class's mirror.
#include "jdk/constant_pool.h"

#include <algorithm>

#include "jni/entry.h"
#include "runtime/reflection.h"
#include "runtime/resolution.h"
#include "runtime/strings.h"

namespace carafe {

Result<void> check_constant(Thread& thread, const ClassFile& file, int32_t index,
                            std::initializer_list<ConstantTag> tags) {
  if (index < 0 || std::cmp_greater_equal(index, file.constant_count())) {
    return thread.raise<IllegalArgumentException>("Constant pool index out of bounds");
  }
  if (tags.size() == 0 || std::ranges::count(tags, file.tag(index)) != 0) return {};
  return thread.raise<IllegalArgumentException>("Wrong type at constant pool index");
}

namespace {

using enum ConstantTag;

struct ConstantPool : Object {
  JAVA_CLASS("jdk/internal/reflect/ConstantPool");
  JAVA_FIELD(Ref<ClassMirror>, holder, "constantPoolOop");
};

enum class Loading : bool { never, if_needed };

Result<Ref<ConstantPool>> make_pool(Thread& thread, Class& type) {
  if (!type.has_class_file()) return nullptr;
  Ref<ConstantPool> pool = TRY(allocate<ConstantPool>(thread));
  pool->set_holder(type.mirror);
  return pool;
}

int32_t size(Thread&, Class& type) { return static_cast<int32_t>(type.file.constant_count()); }

Result<int8_t> tag_at(Thread& thread, Class& type, int32_t index) {
  TRY(check_constant(thread, type.file, index, {}));
  return static_cast<int8_t>(type.file.tag(index));
}

template <typename T>
Result<T> number_at(Thread& thread, Class& type, int32_t index, ConstantTag tag) {
  TRY(check_constant(thread, type.file, index, {tag}));
  return Value(sizeof(T) == 8 ? type.file.bits64(index) : type.file.bits32(index)).as<T>();
}

Result<Ref<String>> text_at(Thread& thread, Class& type, int32_t index) {
  TRY(check_constant(thread, type.file, index, {utf8}));
  return make_string(thread, type.file.utf8(index));
}

Result<Ref<String>> string_at(Thread& thread, Class& type, int32_t index) {
  TRY(check_constant(thread, type.file, index, {string}));
  return intern(thread, type.file.string_text(index));
}

Result<Class*> resolved_class_at(Thread& thread, Class& type, int32_t index, Loading loading) {
  TRY(check_constant(thread, type.file, index, {class_}));
  return loading == Loading::never ? resolve_class_quietly(thread, type, index) : resolve_class(thread, type, index);
}

Result<int32_t> class_index_at(Thread& thread, Class& type, int32_t index) {
  TRY(check_constant(thread, type.file, index, {field, method, interface_method}));
  return type.file.member_class_index(index);
}

Result<int32_t> name_and_type_index_at(Thread& thread, Class& type, int32_t index) {
  TRY(check_constant(thread, type.file, index, {field, method, interface_method, invoke_dynamic}));
  return type.file.second_operand(index);
}

Result<Ref<Object>> method_at(Thread& thread, Class& type, int32_t index, Loading loading) {
  TRY(check_constant(thread, type.file, index, {method, interface_method}));
  Class* holder = TRY(resolved_class_at(thread, type, type.file.member_class_index(index), loading));
  if (!holder) return nullptr;
  auto [name, descriptor] = type.file.member(index);
  if (Method* found = holder->find_declared_method(name, descriptor)) return reflect_method(thread, *found);
  return thread.raise<RuntimeException>("Unable to look up method in target class");
}

Result<Ref<Object>> field_at(Thread& thread, Class& type, int32_t index, Loading loading) {
  TRY(check_constant(thread, type.file, index, {field}));
  Class* holder = TRY(resolved_class_at(thread, type, type.file.member_class_index(index), loading));
  if (!holder) return nullptr;
  auto [name, descriptor] = type.file.member(index);
  if (Field* found = holder->find_field(name, descriptor)) return reflect_field(thread, *found);
  return thread.raise<RuntimeException>("Unable to look up field in target class");
}

Result<Ref<ObjectArray>> member_texts_at(Thread& thread, Class& type, int32_t index) {
  std::string_view holder = type.file.class_name(TRY(class_index_at(thread, type, index)));
  auto [name, descriptor] = type.file.member(index);
  std::string_view texts[] = {holder, name, descriptor};
  return make_string_array(thread, texts);
}

Result<Ref<ObjectArray>> name_and_type_texts_at(Thread& thread, Class& type, int32_t index) {
  TRY(check_constant(thread, type.file, index, {name_and_type}));
  auto [name, descriptor] = type.file.name_and_type(index);
  std::string_view texts[] = {name, descriptor};
  return make_string_array(thread, texts);
}

}  // namespace

CARAFE_EXPORT jobject JVM_GetClassConstantPool(JNIEnv* env, jclass type) { return enter<make_pool>(env, type); }
CARAFE_EXPORT jint JVM_ConstantPoolGetSize(JNIEnv* env, jobject, jobject type) { return enter<size>(env, type); }

#define CONSTANT_QUERY(Type, Name, function, ...)                                                \
  CARAFE_EXPORT Type JVM_ConstantPoolGet##Name(JNIEnv* env, jobject, jobject type, jint index) { \
    return enter<function>(env, type, index __VA_OPT__(, ) __VA_ARGS__);                         \
  }

CONSTANT_QUERY(jbyte, TagAt, tag_at)
CONSTANT_QUERY(jint, IntAt, number_at<jint>, integer)
CONSTANT_QUERY(jlong, LongAt, number_at<jlong>, long_)
CONSTANT_QUERY(jfloat, FloatAt, number_at<jfloat>, float_)
CONSTANT_QUERY(jdouble, DoubleAt, number_at<jdouble>, double_)
CONSTANT_QUERY(jstring, UTF8At, text_at)
CONSTANT_QUERY(jstring, StringAt, string_at)
CONSTANT_QUERY(jclass, ClassAt, resolved_class_at, Loading::if_needed)
CONSTANT_QUERY(jclass, ClassAtIfLoaded, resolved_class_at, Loading::never)
CONSTANT_QUERY(jobject, MethodAt, method_at, Loading::if_needed)
CONSTANT_QUERY(jobject, MethodAtIfLoaded, method_at, Loading::never)
CONSTANT_QUERY(jobject, FieldAt, field_at, Loading::if_needed)
CONSTANT_QUERY(jobject, FieldAtIfLoaded, field_at, Loading::never)
CONSTANT_QUERY(jint, ClassRefIndexAt, class_index_at)
CONSTANT_QUERY(jint, NameAndTypeRefIndexAt, name_and_type_index_at)
CONSTANT_QUERY(jobjectArray, MemberRefInfoAt, member_texts_at)
CONSTANT_QUERY(jobjectArray, NameAndTypeRefInfoAt, name_and_type_texts_at)

}  // namespace carafe
