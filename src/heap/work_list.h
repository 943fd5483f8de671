// The objects that a trace has reached and not yet scanned.
//
// The stack has a fixed depth. What does not fit is noted in a bitmap and fetched when the stack runs empty, and a long
// array is scanned a slice at a time, so no shape of object graph needs more memory.
#pragma once

#include "heap/objects.h"

namespace carafe::heap {

class WorkList {
 public:
  static constexpr size_t depth = 32 * kib;

  struct Task {
    HeapReference object;
    uint32_t first_element;  // Not zero for the rest of an array.
  };

  explicit WorkList(const Regions& regions) : stack_(depth), overflow_(regions.limit_word()) {}

  void push(Word object) {
    if (size_ == depth) [[unlikely]]
      return overflow(object);
    stack_[size_++] = {.object = static_cast<HeapReference>(object), .first_element = 0};
  }

  bool pop(Task& task) {
    if (size_ == 0) {
      if (overflow_count_ == 0) return false;
      refill();
    }
    task = stack_[--size_];
    return true;
  }

  // Calls `visit` with the slots of the task that was just popped, but for a Reference's referent.
  template <typename Visit>
  [[gnu::always_inline]] void scan(Task task, const Class& type, Visit&& visit) {
    for_each_run(object_at(task.object), type,
                 [&](HeapReference* slot, HeapReference* end) __attribute__((always_inline)) {
                   if (type.kind == ClassKind::object_array) {
                     slot += task.first_element;
                     if (end - slot > slice_length) {
                       end = slot + slice_length;
                       stack_[size_++] = {.object = task.object, .first_element = task.first_element + slice_length};
                     }
                   }
                   for (; slot < end; slot++) visit(slot);
                 });
  }

 private:
  static constexpr uint32_t slice_length = 256;

  void overflow(Word object);
  void refill();

  SideTable<Task> stack_;
  size_t size_ = 0;
  Bitmap overflow_;
  size_t overflow_count_ = 0;
  Word lowest_overflow_ = UINTPTR_MAX;
};

}  // namespace carafe::heap
