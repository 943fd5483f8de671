#include "heap/work_list.h"

#include "heap/workers.h"

namespace carafe::heap {

void WorkPool::give(std::span<const Task> tasks) {
  if (tasks.empty()) return;
  {
    std::scoped_lock lock(mutex_);
    for (Task task : tasks) {
      if (tasks_.size() < capacity || task.first_slice != 0) {
        tasks_.push_back(task);
        continue;
      }
      if (!overflow_) overflow_ = std::make_unique<Bitmap>(limit_);
      overflow_->add(task.object);
      overflow_count_++;
      lowest_overflow_ = std::min(lowest_overflow_, Word{task.object});
    }
    size_ = tasks_.size() + overflow_count_;
  }
  announce();
}

size_t WorkPool::take(std::span<Task> room) {
  std::scoped_lock lock(mutex_);
  size_t count = 0;
  if (!tasks_.empty()) {
    size_t takers = idle_ + 1;
    count = std::min(room.size(), (tasks_.size() + takers - 1) / takers);
    std::copy(tasks_.end() - static_cast<ptrdiff_t>(count), tasks_.end(), room.begin());
    tasks_.resize(tasks_.size() - count);
  } else {
    for (; overflow_count_ > 0 && count < room.size(); overflow_count_--) {
      lowest_overflow_ = overflow_->first_in(lowest_overflow_, limit_);
      overflow_->remove(lowest_overflow_);
      room[count++] = {.first_slice = 0, .object = lowest_overflow_};
    }
  }
  size_ = tasks_.size() + overflow_count_;
  return count;
}

void WorkPool::announce() {
  if (sleeping_ == 0) return;
  news_++;
  os::futex_wake_all(news_);
}

// Returns when there are tasks, or no worker is busy.
void WorkPool::wait_for_news() {
  constexpr int attempts_awake = 400;
  auto has_news = [&] { return size_ != 0 || busy_ == 0; };
  for (int attempt = 0; !has_news(); attempt++) {
    if (attempt < attempts_awake) {
      back_off(attempt);
      continue;
    }
    uint32_t seen = news_;
    sleeping_++;
    if (!has_news()) os::futex_wait(news_, seen);
    sleeping_--;
  }
}

bool WorkList::refill() {
  constexpr size_t batch = 256;
  while ((size_ = pool_.take({stack_.get(), batch})) == 0) {
    leave();
    pool_.idle_++;
    pool_.wait_for_news();
    pool_.idle_--;
    if (pool_.size_ == 0 && pool_.busy_ == 0) return false;
    join();
  }
  return true;
}

void WorkList::leave() {
  flush();
  if (--pool_.busy_ == 0) pool_.announce();
}

void WorkList::split(Task task, size_t left) {
  size_t slices = std::bit_ceil(left) / slice_length;
  if (task.first_slice != 0) slices = std::min(slices, size_t{1} << std::countr_zero(Word{task.first_slice}));
  for (size_t half = slices / 2; half > 0; half /= 2) {
    push({.first_slice = task.first_slice + half, .object = task.object});
  }
}

// The oldest tasks are likely to lead to the most work.
void WorkList::give_half() {
  size_t half = size_ / 2;
  pool_.give({stack_.get(), half});
  size_ -= half;
  std::copy_n(&stack_[half], size_, stack_.get());
}

}  // namespace carafe::heap
