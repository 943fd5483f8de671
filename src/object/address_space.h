// The one reservation that generated code addresses through the heap-base register, with no relocation:
//
//   | counters | card table | class table | null guard | heap ...
//                                         ^ heap_base
//
// A reference is the object's distance from heap_base in units of eight bytes, so null points into the guard.
#pragma once

#include "base/bits.h"

namespace carafe {

// The width of a reference in an object. Everywhere else it is zero-extended to a word.
using HeapReference = uint32_t;

inline constexpr int reference_shift = 3;
inline constexpr size_t object_alignment = size_t{1} << reference_shift;
inline constexpr size_t addressable_size = size_t{1} << ((8 * sizeof(HeapReference)) + reference_shift);

// An access at a smaller offset from null faults.
inline constexpr size_t null_guard_size = 2 * mib;

inline constexpr int class_index_bits = 22;
inline constexpr int32_t class_table_offset = -static_cast<int32_t>(sizeof(void*) << class_index_bits);

inline constexpr int card_shift = 9;
inline constexpr int32_t card_table_offset = class_table_offset - static_cast<int32_t>(addressable_size >> card_shift);

// What compiled code counts; see execution/jit/profile_store.h.
inline constexpr int32_t counter_area_offset = card_table_offset - static_cast<int32_t>(64 * mib);

[[gnu::visibility("hidden")]] extern char* heap_base;

// Sets heap_base, which is aligned to null_guard_size. The tables and `heap_size` bytes after the guard are readable,
// writable and zero.
[[nodiscard]] bool reserve_address_space(size_t heap_size);

}  // namespace carafe
