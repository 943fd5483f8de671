#include "heap/work_list.h"

namespace carafe::heap {

void WorkList::overflow(Word object) {
  overflow_.add(object);
  overflow_count_++;
  lowest_overflow_ = std::min(lowest_overflow_, object);
}

void WorkList::refill() {
  for (; overflow_count_ > 0 && size_ < depth / 2; overflow_count_--) {
    lowest_overflow_ = overflow_.first_in(lowest_overflow_, UINTPTR_MAX);
    overflow_.remove(lowest_overflow_);
    push(lowest_overflow_);
  }
  if (overflow_count_ == 0) {
    overflow_.clear();
    lowest_overflow_ = UINTPTR_MAX;
  }
}

}  // namespace carafe::heap
