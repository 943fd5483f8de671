#include "object/address_space.h"

#include "base/os.h"

namespace carafe {

char* heap_base = nullptr;
uint8_t* card_table = nullptr;
size_t heap_start = null_guard_size;

bool reserve_address_space(size_t heap_size, size_t gap) {
  heap_start = null_guard_size + gap;
  if (heap_start + heap_size > (are_references_wide() ? wide_reach : narrow_reach)) return false;
  size_t tables_size = -card_table_offset();
  char* start = os::reserve(tables_size + heap_start + heap_size, os::Access::read_write, null_guard_size);
  if (!start) return false;
  card_table = reinterpret_cast<uint8_t*>(start);
  heap_base = start + tables_size;
  return os::protect(heap_base, heap_start, os::Access::none);
}

}  // namespace carafe
