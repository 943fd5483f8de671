// The table of JNI functions, and what the files that fill it share. A jmethodID is a Method*, a jfieldID a Field*.
#pragma once

#include "jni/entry.h"

// X(Name, type) for each primitive type, as JNI's function names spell it.
#define JNI_PRIMITIVE_TYPES(X) \
  X(Boolean, jboolean)         \
  X(Byte, jbyte) X(Char, jchar) X(Short, jshort) X(Int, jint) X(Long, jlong) X(Float, jfloat) X(Double, jdouble)

namespace carafe {

// The library is built with the oldest release's jni.h.
struct JniTable : JNINativeInterface_ {
  jboolean (*IsVirtualThread)(JNIEnv*, jobject);
  jlong (*GetStringUTFLengthAsLong)(JNIEnv*, jstring);
};
static_assert(sizeof(JNINativeInterface_) == offsetof(JNINativeInterface_, GetModule) + sizeof(void*));

const JniTable& jni_table();

void add_class_functions(JniTable& table);
void add_call_functions(JniTable& table);
void add_field_functions(JniTable& table);
void add_object_functions(JniTable& table);
void add_exception_functions(JniTable& table);
void add_string_functions(JniTable& table);
void add_array_functions(JniTable& table);

template <typename M>
  requires std::same_as<M, Method> || std::same_as<M, Field>
struct entry_detail::Argument<M&> {
  using Jni = void*;
  Argument(Thread&, void* id) : member(*static_cast<M*>(id)) {}
  M& get() const { return member; }
  M& member;
};

// Converts to an entry of the table, whose type says what native code passes and expects.
template <auto function>
struct Entered {
  template <typename R, typename... Args>
  using Pointer = R (*)(JNIEnv*, Args...);

  template <typename R, typename... Args>
  operator Pointer<R, Args...>() const {
    return [](JNIEnv* env, Args... arguments) -> R { return enter<function>(env, arguments...); };
  }
};

template <auto function>
inline constexpr Entered<function> entered;

// How the VM holds what JNI passes as a T.
template <typename T>
using Held = std::conditional_t<std::is_same_v<T, jobject>, Ref<Object>, T>;

template <typename T>
constexpr BasicType basic_type_of_jni() {
  if (std::is_same_v<T, jboolean>) return BasicType::boolean;
  if (std::is_same_v<T, jbyte>) return BasicType::byte;
  if (std::is_same_v<T, jchar>) return BasicType::char_;
  if (std::is_same_v<T, jshort>) return BasicType::short_;
  if (std::is_same_v<T, jint>) return BasicType::int_;
  if (std::is_same_v<T, jlong>) return BasicType::long_;
  if (std::is_same_v<T, jfloat>) return BasicType::float_;
  if (std::is_same_v<T, jdouble>) return BasicType::double_;
  return BasicType::reference;
}

// For the functions that report a failure both ways.
inline jint status_of(Result<void> result) { return result.ok() ? JNI_OK : JNI_ERR; }

// Memory for a copy that native code releases later, with free().
template <typename T>
Result<T*> allocate_copy(Thread& thread, size_t count, jboolean* is_copy) {
  void* memory = std::malloc(std::max<size_t>(count, 1) * sizeof(T));
  if (!memory) return thread.raise<OutOfMemoryError>("No native memory for a copy of {} bytes", count * sizeof(T));
  if (is_copy) *is_copy = JNI_TRUE;
  return static_cast<T*>(memory);
}

// Throws `failure` for a name that no class file could hold.
Result<void> check_class_name_length(Thread& thread, JavaClass& failure, std::string_view name);

// An instance of the class, which is initialised first, on which no constructor has run.
Result<Ref<Object>> allocate_unconstructed(Thread& thread, Class& type);
Result<Ref<Object>> make_direct_buffer(Thread& thread, void* address, int64_t capacity);

}  // namespace carafe
