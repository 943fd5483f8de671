// Making objects. Each function may collect, and throws OutOfMemoryError when that does not help.
#pragma once

#include "runtime/calls.h"

namespace carafe {

// `size` is a multiple of object_alignment. The object is zero but for its header; `second_word` is an array's length
// or a mirror's size.
Result<Ref<Object>> allocate_object(Thread& thread, Class& type, size_t size, uint32_t second_word);

// The class is initialised, or being initialised, and can be instantiated.
Result<Ref<Object>> allocate_instance(Thread& thread, Class& type);

// An object becomes finalizable when Object's constructor has run on it (JLS 12.6.1), so one whose construction fails
// earlier never does. That constructor's bytecode is empty: each engine calls register_finalizer() for it.
inline bool is_object_constructor(const Method& method) { return !method.holder->super && method.is_constructor(); }
// Does nothing if the object has no finalizer.
Result<void> register_finalizer(Thread& thread, Ref<Object> object);

// Throws NegativeArraySizeException too.
Result<Ref<Array>> allocate_array(Thread& thread, Class& array_type, int32_t length);
Result<Ref<Array>> allocate_primitive_array(Thread& thread, BasicType element_type, int32_t length);
Result<Ref<ObjectArray>> allocate_object_array(Thread& thread, Class& element_type, int32_t length);
// The lengths are from the outermost dimension in.
Result<Ref<Array>> allocate_multi_array(Thread& thread, Class& array_type, std::span<const int32_t> lengths);

// Object.clone().
Result<Ref<Object>> clone_object(Thread& thread, Handle<Object> object);

// System.arraycopy(), with all its checks. It reaches a safepoint only when it throws.
Result<void> copy_array(Thread& thread, Ref<Object> from, int32_t from_index, Ref<Object> to, int32_t to_index,
                        int32_t length);

// Never reaches a safepoint.
int32_t identity_hash(Ref<Object> object);

// Initialises T's class and allocates an instance, without running a constructor.
template <typename T>
Result<Ref<T>> allocate(Thread& thread) {
  Class* type = TRY(T::java_class.initialize(thread));
  return TRY(allocate_instance(thread, *type)).template as<T>();
}

template <typename T = Object, typename... Args>
Result<Ref<T>> construct(Thread& thread, JavaMethod& constructor, const Args&... arguments) {
  Method* method = TRY(constructor.resolve(thread));
  Rooted<Object> object{thread, TRY(allocate_instance(thread, *method->holder))};
  TRY(call(thread, *method, object, arguments...));
  return object.get().as<T>();
}

}  // namespace carafe
