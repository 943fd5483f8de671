// The objects that a trace has reached and not yet scanned.
//
// Each worker has a stack of its own, and hands half of it to the pool when it is full or another worker has run dry.
// What does not fit the pool is noted in a bitmap, and a long array is scanned a slice at a time, so no shape of object
// graph needs more memory.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "heap/objects.h"

namespace carafe::heap {

struct Task {
  // Not zero for a part of an array. Its lowest set bit is the length of the part, so parts halve and can be shared.
  Word first_slice : 64 - reference_bits;
  Word object : reference_bits;
};

class WorkPool {
 public:
  static constexpr size_t capacity = 64 * kib;

  explicit WorkPool(const Regions& regions) : limit_(regions.limit_word()) {}

  // Any thread may give.
  void give(std::span<const Task> tasks);
  bool is_empty() const { return size_.load(std::memory_order_relaxed) == 0; }

 private:
  friend class WorkList;

  bool is_wanted() const { return idle_.load(std::memory_order_relaxed) != 0 && is_empty(); }
  // Returns how many it took.
  size_t take(std::span<Task> room);
  void wait_for_news();
  void announce();

  const Word limit_;
  std::mutex mutex_;
  std::vector<Task> tasks_;
  std::unique_ptr<Bitmap> overflow_;
  size_t overflow_count_ = 0;
  Word lowest_overflow_ = UINTPTR_MAX;

  alignas(64) std::atomic<size_t> size_ = 0;
  std::atomic<uint32_t> busy_ = 0;  // Workers that have tasks, or may yet find some.
  std::atomic<uint32_t> idle_ = 0;
  std::atomic<uint32_t> sleeping_ = 0;
  std::atomic<uint32_t> news_ = 0;
};

// A worker joins, finds tasks and works them off, and goes on until refill() fails or it leaves.
class WorkList {
 public:
  static constexpr size_t depth = 4 * kib;

  explicit WorkList(WorkPool& pool) : pool_(pool), stack_(new Task[depth]) {}

  void join() { pool_.busy_++; }
  // The list is empty. Waits for tasks from the pool, and returns false once no worker has any.
  bool refill();
  // Gives all tasks to the pool.
  void flush() { pool_.give({stack_.get(), std::exchange(size_, 0)}); }
  void leave();

  void push(Task task) {
    if (size_ == depth) [[unlikely]]
      give_half();
    stack_[size_++] = task;
  }
  void push(Word object) { push({.first_slice = 0, .object = object}); }

  bool pop(Task& task) {
    if (size_ == 0) return false;
    task = stack_[--size_];
    return true;
  }

  void share_if_wanted() {
    if (pool_.is_wanted() && size_ > 1) [[unlikely]]
      give_half();
  }

  // Calls `visit` with the slots of a task, but for a Reference's referent.
  template <typename Stored, typename Visit>
  [[gnu::always_inline]] void scan(Task task, const Class& type, Visit&& visit) {
    for_each_run<Stored>(object_at(task.object), type, [&](Stored* slot, Stored* end) __attribute__((always_inline)) {
      if (type.kind == ClassKind::object_array) {
        slot += size_t{task.first_slice} * slice_length;
        if (end - slot > slice_length) {
          split(task, end - slot);
          end = slot + slice_length;
        }
      }
      for (; slot < end; slot++) visit(slot);
    });
  }

 private:
  static constexpr uint32_t slice_length = 256;

  // Pushes all of the task but its first slice. `left` is the length of the array from there on.
  void split(Task task, size_t left);
  void give_half();

  WorkPool& pool_;
  std::unique_ptr<Task[]> stack_;
  size_t size_ = 0;
};

// Most of a trace is waiting for the headers of objects, so an item waits its turn here while its object is fetched.
template <typename Item>
class PrefetchQueue {
 public:
  bool is_empty() const { return start_ == end_; }
  bool is_full() const { return end_ - start_ == length; }
  void add(Item item) { items_[end_++ % length] = item; }
  // Even a small object often reaches into a second cache line.
  void add(Item item, Word object) {
    constexpr size_t usual_size = 48;
    __builtin_prefetch(object_at(object).address());
    __builtin_prefetch(object_at(object).address() + usual_size);
    add(item);
  }
  Item take() { return items_[start_++ % length]; }

 private:
  static constexpr size_t length = 16;

  std::array<Item, length> items_{};
  size_t start_ = 0;
  size_t end_ = 0;
};

}  // namespace carafe::heap
