// How large the generations are, in regions. They start small, and follow the live data and the time spent collecting,
// never the size of the machine.
#pragma once

#include "heap/evacuator.h"
#include "heap/settings.h"

namespace carafe::heap {

// The CPU time that a collection took, which does not grow on a busy machine, and the time since the last one of its
// scope ended. In nanoseconds.
struct PauseTime {
  double share() const { return static_cast<double>(pause) / static_cast<double>(std::max(period, int64_t{1})); }

  int64_t pause;
  int64_t period;
};

class Sizing {
 public:
  explicit Sizing(const Settings& settings);

  size_t eden() const { return static_cast<size_t>(eden_); }
  size_t survivor() const { return std::max<size_t>(eden() / settings_.survivor_ratio, 1); }
  size_t young() const { return eden() + (2 * survivor()); }
  // A larger old generation calls for a full collection.
  size_t old_limit() const { return old_limit_; }
  Tenuring tenuring() const;

  void after_young(const Evacuation& evacuation, size_t old, PauseTime time);
  void after_full(size_t live, PauseTime time);

 private:
  void resize_eden(size_t old, PauseTime time);
  void set_eden(double wanted, size_t old);
  void set_old_limit(size_t live, size_t headroom);

  const Settings& settings_;
  size_t capacity_;
  size_t smallest_eden_;
  double eden_;
  size_t old_limit_ = 0;
  uint32_t tenuring_threshold_;
  double young_share_ = 0;  // Of the time, as a moving average.
};

}  // namespace carafe::heap
