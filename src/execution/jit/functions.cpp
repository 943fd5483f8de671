#include "execution/jit/functions.h"

#include <cmath>

#include "execution/jit/array_functions.h"
#include "execution/jit/profile_store.h"
#include "execution/leaves/leaves.h"
#include "runtime/allocation.h"
#include "runtime/bytecode_errors.h"
#include "runtime/class_loading.h"

namespace carafe::jit {
namespace functions {
namespace {

template <typename T>
Ref<Object> or_null(Result<Ref<T>> result) {
  return std::move(result).value_or(nullptr);
}

void throw_exception(Thread& thread, Ref<Object> exception) { thread.pending_exception = exception; }

// If making a T failed, what was thrown instead stays pending.
template <typename T>
Ref<Object> take(Thread& thread, Thrown) {
  return thread.has_pending<T>() ? thread.take_exception() : nullptr;
}

Ref<Object> null_pointer(Thread& thread) {
  return take<NullPointerException>(thread, thread.raise<NullPointerException>());
}
Ref<Object> division_by_zero(Thread& thread) {
  return take<ArithmeticException>(thread, raise_division_by_zero(thread));
}

Ref<Object> array_store(Thread& thread, Ref<Object> value) {
  return take<ArrayStoreException>(thread, raise_array_store(thread, value->type()));
}

Ref<Object> index_out_of_bounds(Thread& thread, int32_t index, int32_t length) {
  return take<ArrayIndexOutOfBoundsException>(thread, raise_index_out_of_bounds(thread, index, length));
}

Ref<Object> class_cast(Thread& thread, Ref<Object> value, Class& wanted) {
  return take<ClassCastException>(thread, raise_class_cast(thread, value->type(), wanted));
}

void register_finalizer(Thread& thread, Ref<Object> object) { (void)carafe::register_finalizer(thread, object); }

Ref<Object> new_array(Thread& thread, Class& type, int32_t length) {
  return or_null(allocate_array(thread, type, length));
}

Ref<Object> new_array_of(Thread& thread, Class& element, int32_t length) {
  Result<Class*> type = array_class_of(thread, element);
  return type.ok() ? new_array(thread, *type.value(), length) : nullptr;
}

Ref<Object> new_multi_array(Thread& thread, Class& type, Ref<IntArray> lengths) {
  int32_t unmoving[UINT8_MAX];
  int32_t* end = std::copy_n(lengths->elements().data(), lengths->length(), unmoving);
  return or_null(allocate_multi_array(thread, type, {unmoving, end}));
}

Ref<Object> clone(Thread& thread, Ref<Object> original) {
  return or_null(clone_object(thread, Rooted(thread, original)));
}

float float_remainder(float a, float b) { return std::fmod(a, b); }
double double_remainder(double a, double b) { return std::fmod(a, b); }
int32_t identity_hash(Ref<Object> object) { return object ? carafe::identity_hash(object) : 0; }
int64_t nano_time() { return os::monotonic_nanos(); }
int64_t current_time_millis() { return os::epoch_millis(); }

}  // namespace
}  // namespace functions

namespace {

std::atomic<const void*> natives[std::size(compiler::function_facts)];

}  // namespace

const void* address_of(compiler::Function function) {
  if (static_cast<Leaf>(function) < Leaf::none) return carafe::address_of(static_cast<Leaf>(function));
  switch (function) {
#define X(name, writes) \
  case compiler::Function::name: return reinterpret_cast<const void*>(&functions::name);
    CARAFE_VM_FUNCTIONS(X)
#undef X
    default: return natives[static_cast<int>(function)];
  }
}

void bind_function(compiler::Function function, const void* address) { natives[static_cast<int>(function)] = address; }

}  // namespace carafe::jit
