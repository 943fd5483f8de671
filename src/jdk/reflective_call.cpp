// Method.invoke and Constructor.newInstance, until the class library has generated an accessor for the member. It has
// checked access. What the callee throws is wrapped; what is wrong with the call itself is not.
#include <algorithm>

#include "jdk/widening.h"
#include "jni/entry.h"
#include "runtime/boxing.h"
#include "runtime/initialization.h"
#include "runtime/reflection.h"

namespace carafe {
namespace {

struct InvocationTargetException : Throwable {
  JAVA_CLASS("java/lang/reflect/InvocationTargetException");
  JAVA_METHOD(constructor, "<init>", "(Ljava/lang/Throwable;)V");
};

Thrown wrap_pending_exception(Thread& thread) {
  Rooted<Throwable> target{thread, thread.take_exception()};
  return thread.raise(TRY(construct(thread, InvocationTargetException::constructor, target)));
}

// Reaches a safepoint before the call only when it throws, so it may hold raw references.
Result<Value> call_with_arguments(Thread& thread, Method& method, Ref<Object> receiver,
                                  Ref<ObjectArray> parameter_types, Ref<ObjectArray> arguments) {
  if (parameter_types->length() != (arguments ? arguments->length() : 0)) {
    return thread.raise<IllegalArgumentException>("wrong number of arguments");
  }
  Value slots[max_argument_slots];
  Value* end = slots;
  if (!method.is_static()) *end++ = receiver;
  for (int32_t i = 0; i < parameter_types->length(); i++) {
    const Class& type = *parameter_types->get<ClassMirror>(i)->mirrored;
    Ref<Object> argument = arguments->get(i);
    if (type.is_primitive()) {
      end = std::fill_n(end, slots_of(type.element_type), TRY(unbox_and_widen(thread, argument, type.element_type)));
    } else if (!argument || argument->is_instance_of(type)) {
      *end++ = argument;
    } else {
      return raise_argument_mismatch(thread);
    }
  }
  Result<Value> result = call_with_slots(thread, method, {slots, end});
  return result.ok() ? result : wrap_pending_exception(thread);
}

Result<Method*> target_of(Thread& thread, Method& method, Ref<Object> receiver) {
  if (method.is_static()) return &method;
  if (!receiver) return thread.raise<NullPointerException>();
  if (!receiver->is_instance_of(*method.holder)) {
    return thread.raise<IllegalArgumentException>("object is not an instance of declaring class");
  }
  if (method.is_private()) return &method;
  Result<Method*> selected = select_method(thread, method, receiver->type());
  return selected.ok() ? selected : wrap_pending_exception(thread);
}

Result<Ref<Object>> invoke(Thread& thread, Handle<MethodObject> reflected, Handle<Object> receiver,
                           Handle<ObjectArray> arguments) {
  Method& method = reflected_method(reflected.get());
  TRY(initialize_class(thread, *method.holder));
  Method* target = TRY(target_of(thread, method, receiver.get()));
  Value result =
      TRY(call_with_arguments(thread, *target, receiver.get(), reflected->parameter_types(), arguments.get()));
  if (method.result_type == BasicType::void_) return nullptr;
  if (method.result_type == BasicType::reference) return result.as<Ref<Object>>();
  return box(thread, method.result_type, result);
}

Result<Ref<Object>> new_instance(Thread& thread, Handle<ConstructorObject> reflected, Handle<ObjectArray> arguments) {
  Method& constructor = reflected_method(reflected.get());
  TRY(initialize_class(thread, *constructor.holder));
  TRY(check_instantiable(thread, *constructor.holder, true));
  Rooted<Object> object{thread, TRY(allocate_instance(thread, *constructor.holder))};
  TRY(call_with_arguments(thread, constructor, object.get(), reflected->parameter_types(), arguments.get()));
  return object.get();
}

}  // namespace

CARAFE_EXPORT jobject JVM_InvokeMethod(JNIEnv* env, jobject method, jobject receiver, jobjectArray arguments) {
  return enter<invoke>(env, method, receiver, arguments);
}
CARAFE_EXPORT jobject JVM_NewInstanceFromConstructor(JNIEnv* env, jobject constructor, jobjectArray arguments) {
  return enter<new_instance>(env, constructor, arguments);
}

}  // namespace carafe
