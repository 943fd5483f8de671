#include "execution/jit/array_functions.h"

#include "heap/barrier.h"
#include "machine/leaves.h"
#include "runtime/array_copy.h"

namespace carafe::jit::functions {

void copy_elements(Ref<Array> from, Ref<Array> to) {
  int shift = from->type().element_shift;
  heap::move_elements(to->raw_elements(), from->raw_elements(), static_cast<size_t>(from->length()) << shift,
                      1U << shift);
}

void copy_primitives_plainly(Ref<Array> from, int32_t from_index, Ref<Array> to, int32_t to_index, int32_t length,
                             int32_t shift) {
  auto bytes = [=](int32_t count) { return static_cast<size_t>(count) << shift; };
  heap::move_elements(to->raw_elements() + bytes(to_index), from->raw_elements() + bytes(from_index), bytes(length),
                      bytes(1));
}

// The elements before one that does not fit are copied again by the interpreter.
int64_t copy_array(Ref<Array> from, int32_t from_index, Ref<Array> to, int32_t to_index, int32_t length) {
  return try_to_copy_array(from, from_index, to, to_index, length) == ArrayCopy::done ? 0 : declined;
}

}  // namespace carafe::jit::functions
