// Copying arrays, as leaves for compiled code.
#pragma once

#include "object/object.h"

namespace carafe::jit::functions {

// To a new array of the same class and length.
void copy_elements(Ref<Array> from, Ref<Array> to);

// With checked arguments, on a processor that has `copy_few`. An element has 2^shift bytes.
void copy_primitives(Ref<Array> source, int32_t source_index, Ref<Array> target, int32_t target_index, int32_t length,
                     int32_t shift);
// The same on any processor.
void copy_primitives_plainly(Ref<Array> from, int32_t from_index, Ref<Array> to, int32_t to_index, int32_t length,
                             int32_t shift);

// System.arraycopy(). Gives `declined` where that would throw.
int64_t copy_array(Ref<Array> from, int32_t from_index, Ref<Array> to, int32_t to_index, int32_t length);

}  // namespace carafe::jit::functions
