// Hands out pieces of a range of memory, and takes them back. It keeps its books outside the range, and prefers low
// addresses, so that what is in use stays dense.
#pragma once

#include <vector>

#include "base/bits.h"

namespace carafe {

// Not thread-safe. Sizes must be multiples of the alignment that is wanted.
class Extents {
 public:
  Extents() = default;
  // The range is whole pages of zeros.
  Extents(uint8_t* start, size_t size) : top_(start), end_(start + size) {}

  // Zeroed. Null if there is no room, or if taking it would leave less than `spared` bytes at the end.
  uint8_t* take(size_t size, size_t spared = 0);
  // Pages that are then wholly free go back to the kernel.
  void give_back(uint8_t* start, size_t size);

 private:
  struct Hole {
    uint8_t* start;
    uint8_t* end;
  };

  uint8_t* top_ = nullptr;
  uint8_t* end_ = nullptr;
  std::vector<Hole> holes_;  // In ascending order, below `top_`. No two touch.
};

}  // namespace carafe
