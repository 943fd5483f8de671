#include "object/address_space.h"

#include "base/os.h"

namespace carafe {

char* heap_base = nullptr;

bool reserve_address_space(size_t heap_size) {
  if (heap_size > addressable_size - null_guard_size) return false;
  size_t tables_size = -counter_area_offset;
  char* start = os::reserve(tables_size + null_guard_size + heap_size, os::Access::read_write, null_guard_size);
  if (!start) return false;
  heap_base = start + tables_size;
  return os::protect(heap_base, null_guard_size, os::Access::none);
}

}  // namespace carafe
