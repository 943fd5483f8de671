#include "heap/workers.h"

#include <sched.h>

#include "base/os.h"

namespace carafe::heap {
namespace {

constexpr int spins = 200;

}  // namespace

void back_off(int attempt) {
  if (attempt < spins) {
    __builtin_ia32_pause();
  } else {
    sched_yield();
  }
}

Workers::~Workers() {
  {
    std::scoped_lock lock(mutex_);
    is_ending_ = true;
    generation_++;
  }
  os::futex_wake_all(generation_);
  for (pthread_t helper : helpers_) pthread_join(helper, nullptr);
}

void Workers::run(size_t count, Job job) {
  if (count <= 1) return job(0);
  {
    std::scoped_lock lock(mutex_);
    job_ = &job;
    joined_ = 1;
    wanted_ = count;
    generation_++;
  }
  os::futex_wake_all(generation_);
  auto body = [](void* workers) -> void* {
    static_cast<Workers*>(workers)->help();
    return nullptr;
  };
  while (helpers_.size() + 1 < count) {
    std::optional<pthread_t> helper = os::start_thread("GC Worker", body, this);
    if (!helper) break;
    helpers_.push_back(*helper);
  }

  job(0);

  {
    std::scoped_lock lock(mutex_);
    job_ = nullptr;
  }
  for (int attempt = 0; attempt < spins && helping_ != 0; attempt++) back_off(attempt);
  for (uint32_t helping = helping_; helping != 0; helping = helping_) os::futex_wait(helping_, helping);
}

void Workers::help() {
  std::unique_lock lock(mutex_);
  while (!is_ending_) {
    uint32_t generation = generation_;
    const Job* job = joined_ < wanted_ ? job_ : nullptr;
    size_t worker = job ? joined_++ : 0;
    if (job) helping_++;
    lock.unlock();
    if (job) {
      (*job)(worker);
      if (--helping_ == 0) os::futex_wake_all(helping_);
    }
    os::futex_wait(generation_, generation);
    lock.lock();
  }
}

}  // namespace carafe::heap
