#include "jni/call_arguments.h"
#include "jni/checks/checks.h"

namespace carafe::jni_checks {
namespace {

constexpr size_t slot_count = sizeof(JniTable) / sizeof(void*);

struct Wrapped {
  const char* name;
  void* function;
};

Wrapped wrapped[slot_count];

template <typename T>
constexpr Argument shape{};
#define SHAPE(T, ...) \
  template <>         \
  [[maybe_unused]] constexpr Argument shape<T>{__VA_ARGS__};
SHAPE(jobject, Kind::object)
SHAPE(jclass, Kind::type)
SHAPE(jstring, Kind::string)
SHAPE(jthrowable, Kind::throwable)
SHAPE(jarray, Kind::array)
SHAPE(jobjectArray, Kind::object_array)
SHAPE(jmethodID, Kind::method)
SHAPE(jfieldID, Kind::field)
SHAPE(const jvalue*, Kind::value_array)
SHAPE(std::decay_t<va_list>, Kind::value_list)
SHAPE(const char*, Kind::text)
#define ARRAY_SHAPE(Name, T) SHAPE(T##Array, Kind::primitive_array, basic_type_of_jni<T>())
JNI_PRIMITIVE_TYPES(ARRAY_SHAPE)

template <typename T>
Argument describe(T value) {
  Argument argument = shape<T>;
  if constexpr (std::is_pointer_v<T>) argument.bits = reinterpret_cast<uintptr_t>(value);
  if constexpr (std::is_integral_v<T>) argument.bits = static_cast<uintptr_t>(value);
  return argument;
}

template <typename T>
void take_back(T& value, const Argument& argument) {
  if constexpr (std::is_pointer_v<T>) value = argument.as<T>();
}

// Functions of one signature share this.
template <typename R, typename... Args>
[[gnu::noinline]] R call_checked(size_t slot, JNIEnv* env, Args... values) {
  std::array<Argument, sizeof...(Args)> arguments{describe(values)...};
  Call call{.env = env, .name = wrapped[slot].name, .arguments = arguments};
  before(call);
  [[maybe_unused]] size_t index = 0;
  (take_back(values, arguments[index++]), ...);
  auto* function = reinterpret_cast<R (*)(JNIEnv*, Args...)>(wrapped[slot].function);
  if constexpr (std::is_void_v<R>) {
    function(env, values...);
    after(call, nullptr);
  } else if constexpr (std::is_pointer_v<R>) {
    return static_cast<R>(after(call, const_cast<void*>(static_cast<const void*>(function(env, values...)))));
  } else {
    R result = function(env, values...);
    after(call, nullptr);
    return result;
  }
}

template <size_t slot, typename R, typename... Args>
void wrap_one(const char* name, R (*&function)(JNIEnv*, Args...)) {
  wrapped[slot] = {.name = name, .function = reinterpret_cast<void*>(function)};
  function = [](JNIEnv* env, Args... values) { return call_checked<R, Args...>(slot, env, values...); };
}

// The twin that takes a va_list has the next slot.
template <size_t slot, typename R, typename... Targets>
R call_twin(JNIEnv* env, Targets... targets, jmethodID method, ...) {
  ArgumentList list;
  va_start(list.items, method);
  return call_checked<R, Targets..., jmethodID, std::decay_t<va_list>>(slot + 1, env, targets..., method, list.items);
}

}  // namespace

#define SLOT(name) (offsetof(JNINativeInterface_, name) / sizeof(void*))
#define WRAP(name) wrap_one<SLOT(name)>(#name, table.name);
#define WRAP_FORMS(name, ...)                      \
  table.name = call_twin<SLOT(name), __VA_ARGS__>; \
  WRAP(name##V) WRAP(name##A)

// clang-format off
#define WRAP_CALLS(Name, R)                                     \
  WRAP_FORMS(Call##Name##Method, R, jobject)                    \
  WRAP_FORMS(CallNonvirtual##Name##Method, R, jobject, jclass)  \
  WRAP_FORMS(CallStatic##Name##Method, R, jclass)
#define WRAP_FIELDS(Name, T) \
  WRAP(Get##Name##Field) WRAP(Set##Name##Field) WRAP(GetStatic##Name##Field) WRAP(SetStatic##Name##Field)
#define WRAP_ARRAYS(Name, T)                                                                 \
  WRAP(New##Name##Array) WRAP(Get##Name##ArrayElements) WRAP(Release##Name##ArrayElements)   \
  WRAP(Get##Name##ArrayRegion) WRAP(Set##Name##ArrayRegion)

void wrap(JniTable& table) {
  JNI_PRIMITIVE_TYPES(WRAP_CALLS) WRAP_CALLS(Object, jobject) WRAP_CALLS(Void, void)
  JNI_PRIMITIVE_TYPES(WRAP_FIELDS) WRAP_FIELDS(Object, jobject)
  JNI_PRIMITIVE_TYPES(WRAP_ARRAYS)
  WRAP_FORMS(NewObject, jobject, jclass)
  WRAP(GetVersion) WRAP(GetJavaVM) WRAP(DefineClass) WRAP(FindClass) WRAP(GetSuperclass) WRAP(IsAssignableFrom)
  WRAP(GetModule) WRAP(GetMethodID) WRAP(GetStaticMethodID) WRAP(GetFieldID) WRAP(GetStaticFieldID)
  WRAP(FromReflectedMethod) WRAP(FromReflectedField) WRAP(ToReflectedMethod) WRAP(ToReflectedField)
  WRAP(RegisterNatives) WRAP(UnregisterNatives)
  WRAP(Throw) WRAP(ThrowNew) WRAP(ExceptionOccurred) WRAP(ExceptionDescribe) WRAP(ExceptionClear) WRAP(ExceptionCheck)
  WRAP(PushLocalFrame) WRAP(PopLocalFrame) WRAP(EnsureLocalCapacity) WRAP(NewLocalRef) WRAP(DeleteLocalRef)
  WRAP(NewGlobalRef) WRAP(DeleteGlobalRef) WRAP(NewWeakGlobalRef) WRAP(DeleteWeakGlobalRef)
  WRAP(IsSameObject) WRAP(AllocObject) WRAP(GetObjectClass) WRAP(IsInstanceOf) WRAP(MonitorEnter) WRAP(MonitorExit)
  WRAP(NewString) WRAP(NewStringUTF) WRAP(GetStringLength) WRAP(GetStringUTFLength) WRAP(GetStringRegion)
  WRAP(GetStringUTFRegion) WRAP(GetStringChars) WRAP(ReleaseStringChars) WRAP(GetStringUTFChars)
  WRAP(ReleaseStringUTFChars) WRAP(GetStringCritical) WRAP(ReleaseStringCritical)
  WRAP(GetArrayLength) WRAP(NewObjectArray) WRAP(GetObjectArrayElement) WRAP(SetObjectArrayElement)
  WRAP(GetPrimitiveArrayCritical) WRAP(ReleasePrimitiveArrayCritical)
  WRAP(NewDirectByteBuffer) WRAP(GetDirectBufferAddress) WRAP(GetDirectBufferCapacity)
  wrap_one<slot_count - 2>("IsVirtualThread", table.IsVirtualThread);
  wrap_one<slot_count - 1>("GetStringUTFLengthAsLong", table.GetStringUTFLengthAsLong);
}
// clang-format on

}  // namespace carafe::jni_checks
