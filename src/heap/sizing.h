// How large the generations are, in regions. They start small, and follow the live data and the time spent collecting,
// never the size of the machine.
#pragma once

#include "heap/evacuator.h"
#include "heap/pause_control.h"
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

  size_t eden() const;
  size_t largest_eden() const { return largest_eden_; }
  size_t survivor() const { return std::max<size_t>(eden() / settings_.survivor_ratio, 1); }
  size_t young() const { return eden() + (2 * survivor()); }
  Tenuring tenuring() const;

  // As the last collection of the old generation found it.
  size_t live() const { return live_; }
  size_t headroom() const { return headroom_; }
  // A larger old generation is due to be collected: in a pause, or from now on beside the program.
  size_t old_limit(bool is_concurrent) const;
  // A large old generation that has stopped growing may have died. It is marked again after so many nanoseconds.
  int64_t marking_rest() const;
  // Whether the heap is too large for a full collection to be a short pause.
  bool is_large(size_t old) const;
  // In nanoseconds, or zero if there is none.
  int64_t pause_goal(size_t old) const;

  // The regions that the heap may use, which follows the memory that the process has to spare.
  void set_capacity(size_t capacity) { capacity_ = capacity; }
  // `filled` is how much of Eden the program had used, or zero if the pause was not a plain young collection.
  void after_young(const Evacuation& evacuation, size_t filled, size_t old, PauseTime time);
  // `growth` is how much was promoted during a concurrent marking.
  void after_marking(size_t live, size_t growth, PauseTime time);
  // What is still in use when all that can be has been reclaimed.
  void after_reclaiming(size_t old) { reclaimed_to_ = old; }
  void after_idling();

 private:
  double wanted_eden(PauseTime time) const;
  void adapt_tenuring(const Evacuation& evacuation, size_t old);
  void set_eden(double wanted, size_t old);

  const Settings& settings_;
  size_t capacity_;
  size_t largest_eden_;
  size_t smallest_eden_;
  double eden_;
  double young_share_ = 0;  // Of the time, as a moving average.
  double lost_nanos_ = 0;   // In young collections, beyond a fair share of the time.
  uint32_t tenuring_threshold_;
  size_t survivor_size_ = 0;
  bool survivors_last_ = false;
  PauseControl pauses_;
  bool has_pause_goal_;

  size_t live_ = 0;
  size_t headroom_;
  size_t growth_ = 0;
  size_t reclaimed_to_ = 0;
  int64_t marking_nanos_ = 0;
  int64_t rest_divisor_ = 1;
};

}  // namespace carafe::heap
