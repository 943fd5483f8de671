// Declares the function of each row of machine/leaves.def, and what they share.
#pragma once

#include "execution/leaves/signature.h"
#include "machine/leaves.h"

namespace carafe::leaves {

#define LEAF(function, needs, effect, holder, name, descriptor) Signature<descriptor> function;
#include "machine/leaves.def"
#undef LEAF

using Bytes = Ref<ByteArray>;
using Chars = Ref<CharArray>;
using Ints = Ref<IntArray>;
using Longs = Ref<LongArray>;

// What one call may work through while a safepoint waits.
inline constexpr int64_t max_bytes = 16 * mib;
template <typename Item>
inline constexpr int64_t max_items = max_bytes / sizeof(Item);

// How many Items the array's bytes make.
template <typename Item, typename Element>
int32_t length_in(Ref<PrimitiveArray<Element>> array) {
  return static_cast<int32_t>(array->elements().size_bytes() / sizeof(Item));
}

// `length` items from `start`, with the array seen as Items; null if they are not all there.
template <typename Item, typename Element>
Item* unbounded_slice(Ref<PrimitiveArray<Element>> array, int64_t start, int64_t length) {
  if (!array || (start | length) < 0 || (start + length) * sizeof(Item) > array->elements().size_bytes())
    return nullptr;
  return reinterpret_cast<Item*>(array->raw_elements()) + start;
}

// Also null if they are too many for one call.
template <typename Item, typename Element>
Item* slice(Ref<PrimitiveArray<Element>> array, int64_t start, int64_t length) {
  return length > max_items<Item> ? nullptr : unbounded_slice<Item>(array, start, length);
}

// Whether the thread's allocation buffer has room for so many bytes.
bool may_allocate(int64_t size);
// Null if it has none. The Java method then allocates, which brings a new buffer.
Ref<Array> try_to_allocate(BasicType element, int32_t length);

}  // namespace carafe::leaves
