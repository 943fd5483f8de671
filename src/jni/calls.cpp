// JNI's ninety-three ways to call a method: by kind of call, by result type, and by how the arguments come.
#include "runtime/calls.h"

#include "jni/call_arguments.h"
#include "jni/functions.h"
#include "runtime/bytecode_errors.h"
#include "runtime/initialization.h"

namespace carafe {
namespace {

enum class CallKind : uint8_t { virtual_, direct, static_, constructor };

Result<Value> call_exactly(Thread& thread, Handle<Object> receiver, Method& method, CallArguments arguments) {
  constexpr int most_slots = 256;
  Value slots[most_slots];
  Value* end = slots;
  if (!method.is_static()) *end++ = receiver.get();
  for (std::string_view parameter : Parameters(method.descriptor())) {
    BasicType type = basic_type_of(parameter[0]);
    end = std::fill_n(end, slots_of(type), arguments.next(type));
  }
  return call_with_slots(thread, method, {slots, end});
}

// `target` is the receiver, or a mirror for the kinds that have none yet.
Result<Value> invoke(Thread& thread, CallKind kind, Handle<Object> target, Method& method, CallArguments arguments) {
  if (kind == CallKind::constructor) {
    Rooted object{thread, TRY(allocate_unconstructed(thread, *target.as<ClassMirror>()->mirrored))};
    TRY(call_exactly(thread, object, method, arguments));
    return Value(object.get());
  }
  if (method.is_static()) {
    TRY(initialize_class(thread, *method.holder));
    return call_exactly(thread, nullptr, method, arguments);
  }
  if (!target) return thread.raise<NullPointerException>();
  Method* selected = kind == CallKind::virtual_ ? TRY(select_method(thread, method, target->type())) : &method;
  if (selected->is_abstract()) return raise_abstract_method(thread, method, selected, nullptr);
  return call_exactly(thread, target, *selected, arguments);
}

Result<Ref<Object>> invoke_for_object(Thread& thread, CallKind kind, Handle<Object> target, Method& method,
                                      CallArguments arguments) {
  Value result = TRY(invoke(thread, kind, target, method, arguments));
  // Native code calls void methods through CallObjectMethod, and what they leave must not become a root.
  bool has_object = kind == CallKind::constructor || method.result_type == BasicType::reference;
  return has_object ? result.as<Ref<Object>>() : nullptr;
}

// Not inlined, so that the many functions below stay small.
[[gnu::noinline]] Value enter_call(JNIEnv* env, CallKind kind, jobject target, jmethodID method,
                                   CallArguments arguments) {
  return enter<invoke>(env, kind, target, method, arguments);
}

[[gnu::noinline]] jobject enter_object_call(JNIEnv* env, CallKind kind, jobject target, jmethodID method,
                                            CallArguments arguments) {
  return enter<invoke_for_object>(env, kind, target, method, arguments);
}

// The nonvirtual functions take a class after the receiver, and have no use for it.
template <typename R, CallKind kind, typename Target, typename... UnusedClass>
struct Calls {
  static R with(JNIEnv* env, Target target, jmethodID method, CallArguments arguments) {
    if constexpr (std::is_void_v<R>) {
      enter_call(env, kind, target, method, arguments);
    } else if constexpr (std::is_same_v<R, jobject>) {
      return enter_object_call(env, kind, target, method, arguments);
    } else {
      return enter_call(env, kind, target, method, arguments).template as<R>();
    }
  }

  static R with_array(JNIEnv* env, Target target, UnusedClass..., jmethodID method, const jvalue* array) {
    return with(env, target, method, {.array = array});
  }

  static R with_list(JNIEnv* env, Target target, UnusedClass..., jmethodID method, va_list given) {
    ArgumentList list;
    va_copy(list.items, given);
    return with(env, target, method, {.list = &list.items});
  }

  static R with_ellipsis(JNIEnv* env, Target target, UnusedClass..., jmethodID method, ...) {
    ArgumentList list;
    va_start(list.items, method);
    return with(env, target, method, {.list = &list.items});
  }
};

}  // namespace

#define ADD_FORMS(name, ...)                      \
  table.name = Calls<__VA_ARGS__>::with_ellipsis; \
  table.name##V = Calls<__VA_ARGS__>::with_list;  \
  table.name##A = Calls<__VA_ARGS__>::with_array;

#define ADD_CALLS(Name, R)                                                      \
  ADD_FORMS(Call##Name##Method, R, CallKind::virtual_, jobject)                 \
  ADD_FORMS(CallNonvirtual##Name##Method, R, CallKind::direct, jobject, jclass) \
  ADD_FORMS(CallStatic##Name##Method, R, CallKind::static_, jclass)

void add_call_functions(JniTable& table) {
  JNI_PRIMITIVE_TYPES(ADD_CALLS)
  ADD_CALLS(Object, jobject)
  ADD_CALLS(Void, void)
  ADD_FORMS(NewObject, jobject, CallKind::constructor, jclass)
}

}  // namespace carafe
