// Arrays.fill, for each primitive type.

#include <algorithm>

#include "execution/leaves/functions.h"

namespace carafe::leaves {
namespace {

template <typename Element>
int64_t fill(Ref<PrimitiveArray<Element>> array, int64_t start, int64_t end, auto value) {
  auto* first = slice<Element>(array, start, end - start);
  if (!first) return declined;
  std::fill_n(first, end - start, static_cast<Element>(value));
  return 0;
}

int64_t fill(auto array, auto value) { return array ? fill(array, 0, array->length(), value) : declined; }

}  // namespace

#define DEFINE_FILLS(elements, ArrayType, Value)                                                \
  int64_t fill_##elements(Ref<ArrayType> array, Value value) { return fill(array, value); }     \
  int64_t fill_some_##elements(Ref<ArrayType> array, int32_t start, int32_t end, Value value) { \
    return fill(array, start, end, value);                                                      \
  }

DEFINE_FILLS(booleans, BooleanArray, int32_t)
DEFINE_FILLS(bytes, ByteArray, int32_t)
DEFINE_FILLS(chars, CharArray, int32_t)
DEFINE_FILLS(shorts, ShortArray, int32_t)
DEFINE_FILLS(ints, IntArray, int32_t)
DEFINE_FILLS(longs, LongArray, int64_t)
DEFINE_FILLS(floats, FloatArray, float)
DEFINE_FILLS(doubles, DoubleArray, double)

}  // namespace carafe::leaves
