// The threads that help with a collection. None exists until a job asks for it.
//
// A job never waits for a helper to wake: on a busy machine the caller may well do all of it alone.
#pragma once

#include <pthread.h>

#include <atomic>
#include <mutex>
#include <vector>

#include "base/function_ref.h"

namespace carafe::heap {

// Waits a moment for another thread, and from some attempt on lets it have the processor.
void back_off(int attempt);

class Workers {
 public:
  using Job = FunctionRef<void(size_t worker)>;

  Workers() = default;
  Workers(const Workers&) = delete;
  ~Workers();

  // Runs `job(0)` on the calling thread, and the job with the numbers from 1 to `count - 1` on the helpers that wake
  // before that returns. So the job must hand out its work dynamically. There is one job at a time.
  void run(size_t count, Job job);

 private:
  void help();

  std::vector<pthread_t> helpers_;
  std::atomic<uint32_t> generation_ = 0;
  std::atomic<uint32_t> helping_ = 0;

  std::mutex mutex_;
  const Job* job_ = nullptr;
  size_t joined_ = 0;
  size_t wanted_ = 0;
  bool is_ending_ = false;
};

// Hands out the indexes below a bound, a few at a time, to whichever worker asks.
class Shares {
 public:
  struct Range {
    explicit operator bool() const { return from < to; }

    size_t from;
    size_t to;
  };

  Range take(size_t count, size_t bound) {
    size_t from = next_.fetch_add(count, std::memory_order_relaxed);
    return {.from = from, .to = std::min(from + count, bound)};
  }
  bool is_exhausted(size_t bound) const { return next_ >= bound; }
  void restart() { next_ = 0; }

 private:
  std::atomic<size_t> next_ = 0;
};

}  // namespace carafe::heap
