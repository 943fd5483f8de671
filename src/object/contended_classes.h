// A byte for each class, at the end of the counter area: whether threads have slept on one of its instances' monitors.
// Until then only the owner of such a monitor can change its lock bits, so it needs no atomic instruction to unlock.
#pragma once

#include "object/address_space.h"

namespace carafe {

inline constexpr int32_t contended_classes_offset = class_table_offset - (1 << class_index_bits);

// It changes only in a pause.
inline bool& is_contended_class(uint32_t class_index) {
  return reinterpret_cast<bool*>(heap_base + contended_classes_offset)[class_index];
}

}  // namespace carafe
