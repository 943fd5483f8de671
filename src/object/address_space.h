// The one reservation that generated code addresses through the heap-base register, with no relocation:
//
//   | card table | counters | class table | null guard | heap ...
//                                         ^ heap_base
//
// A reference is the object's distance from heap_base in units of eight bytes, so null points into the guard.
#pragma once

#include "base/bits.h"
#include "base/reference_width.h"

namespace carafe {

inline constexpr int reference_shift = 3;
inline constexpr size_t object_alignment = size_t{1} << reference_shift;

// How far from heap_base a heap may end. For wide references, the card table must be within a displacement's reach.
inline constexpr size_t narrow_reach = size_t{1} << ((8 * sizeof(NarrowReference)) + reference_shift);
inline constexpr size_t wide_reach = 960 * gib;
// No reference has more, so a table can keep one in a word with something else.
inline constexpr int reference_bits = std::bit_width(wide_reach >> reference_shift);

// An access at a smaller offset from null faults.
inline constexpr size_t null_guard_size = 2 * mib;

inline constexpr int class_index_bits = 22;
inline constexpr int32_t class_table_offset = -static_cast<int32_t>(sizeof(void*) << class_index_bits);

// What compiled code counts; see execution/jit/profile_store.h.
inline constexpr int32_t counter_area_offset = class_table_offset - static_cast<int32_t>(64 * mib);

inline constexpr int card_shift = 9;
inline int32_t card_table_offset() {
  constexpr int32_t narrow = counter_area_offset - static_cast<int32_t>(narrow_reach >> card_shift);
  constexpr int32_t wide = counter_area_offset - static_cast<int32_t>(wide_reach >> card_shift);
  return are_references_wide() ? wide : narrow;
}

[[gnu::visibility("hidden")]] extern char* heap_base;
[[gnu::visibility("hidden")]] extern uint8_t* card_table;
// The distance from heap_base to the first object: the size of the guard.
[[gnu::visibility("hidden")]] extern size_t heap_start;

// Sets those three, for the width in use. heap_base is aligned to null_guard_size, and so is `gap`, which enlarges the
// guard. The tables and `heap_size` bytes after the guard are readable, writable and zero.
[[nodiscard]] bool reserve_address_space(size_t heap_size, size_t gap = 0);

}  // namespace carafe
