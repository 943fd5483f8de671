// Calling Java from the VM.
#pragma once

#include "runtime/engine.h"

namespace carafe {

// Runs exactly this method. The slots may hold raw references: they are taken before any safepoint.
inline Result<Value> call_with_slots(Thread& thread, Method& method, std::span<const Value> slots) {
  DCHECK(slots.size() == method.argument_slots && !thread.pending_exception);
  TRY(thread.check_stack());
  return engine->call(thread, method, slots);
}

// The method that a virtual or interface call of `method` selects for that receiver (JVMS 5.4.6). It reaches a
// safepoint only when it throws, as it does for a receiver of the wrong type or an abstract method.
Result<Method*> select_method(Thread& thread, Method& method, Class& receiver);

namespace call_detail {

template <typename T>
void push(Value*& slots, const T& argument) {
  if constexpr (requires { argument.slot(); }) {
    *slots++ = argument.get();
  } else {
    static_assert(!is_ref<T>, "A call may collect, so pass a Handle or a Rooted.");
    if constexpr (std::is_arithmetic_v<T> && sizeof(T) == 8) *slots++ = argument;
    *slots++ = argument;
  }
}

}  // namespace call_detail

// Runs exactly this method. Arguments are numbers of the Java type's width, Handles, Rooteds or nullptr.
template <typename R = void, typename... Args>
Result<R> call(Thread& thread, Method& method, const Args&... arguments) {
  Value slots[(2 * sizeof...(Args)) + 1];
  Value* end = slots;
  (call_detail::push(end, arguments), ...);
  [[maybe_unused]] Value result = TRY(call_with_slots(thread, method, {slots, end}));
  if constexpr (std::is_void_v<R>) {
    return {};
  } else {
    return result.as<R>();
  }
}

// For a static method or a constructor.
template <typename R = void, typename... Args>
Result<R> call(Thread& thread, JavaMethod& method, const Args&... arguments) {
  return call<R>(thread, *TRY(method.resolve(thread)), arguments...);
}

template <typename R = void, typename... Args>
Result<R> call_virtual(Thread& thread, JavaMethod& method, Handle<Object> receiver, const Args&... arguments) {
  Method* declared = TRY(method.resolve(thread));
  return call<R>(thread, *TRY(select_method(thread, *declared, receiver->type())), receiver, arguments...);
}

}  // namespace carafe
