#include "machine/extents.h"

#include <algorithm>
#include <utility>

#include "base/os.h"

namespace carafe {
namespace {

uint8_t* page_below(const uint8_t* address) {
  return std::bit_cast<uint8_t*>(align_down(std::bit_cast<uintptr_t>(address), os::page_size));
}

uint8_t* page_above(const uint8_t* address) { return page_below(address + os::page_size - 1); }

}  // namespace

uint8_t* Extents::take(size_t size, size_t spared) {
  auto hole =
      std::ranges::find_if(holes_, [&](Hole each) { return static_cast<size_t>(each.end - each.start) >= size; });
  if (hole == holes_.end()) {
    return size + spared <= static_cast<size_t>(end_ - top_) ? std::exchange(top_, top_ + size) : nullptr;
  }
  uint8_t* taken = std::exchange(hole->start, hole->start + size);
  if (hole->start == hole->end) holes_.erase(hole);
  return taken;
}

void Extents::give_back(uint8_t* start, size_t size) {
  std::fill_n(start, size, 0);
  Hole hole{start, start + size};
  auto first = std::ranges::lower_bound(holes_, start, {}, &Hole::end);
  auto last = first;
  for (; last != holes_.end() && last->start <= hole.end; ++last) {
    hole = {std::min(hole.start, last->start), std::max(hole.end, last->end)};
  }
  auto place = holes_.erase(first, last);
  if (hole.end == top_) {
    top_ = hole.start;
    hole.end = end_;
  } else {
    holes_.insert(place, hole);
  }
  uint8_t* low = std::max(page_above(hole.start), page_below(start));
  uint8_t* high = std::min(page_below(hole.end), page_above(start + size));
  if (low < high) os::discard(low, high - low);
}

}  // namespace carafe
