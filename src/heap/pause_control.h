// The largest Eden whose collection keeps to a pause goal.
//
// A smaller Eden helps only where the pause grows with it. Where as much survives from a small one, shrinking it would
// just bring more of the same pauses. So while the goal is costly, a collection comes at half the size now and then,
// and if that is not much shorter, the goal is relaxed.
#pragma once

#include "heap/regions.h"

namespace carafe::heap {

class PauseControl {
 public:
  struct Pause {
    size_t eden;  // In regions.
    int64_t pause;
    int64_t goal;
    double share;  // Of the time, that young collections take of late.
  };

  // A goal that the user has set is firm, and is relaxed only when collecting takes most of the time.
  explicit PauseControl(bool is_firm) : is_firm_(is_firm) {}

  size_t eden() const { return static_cast<size_t>(is_probing_ ? eden_ / 2 : eden_); }
  // `share` is that of the last pause alone, of any kind, so that a program that has calmed down is noticed at once.
  void tighten_if_cheap(double share);
  // `wanted` is the size that Eden would have without a goal.
  void learn(const Pause& pause, size_t wanted);

 private:
  const bool is_firm_;
  double eden_ = regions_for(16 * mib);
  double relaxation_ = 1;
  double saving_ = 0.5;  // Of the pause, from halving Eden; a moving average.
  int64_t last_pause_ = 0;
  uint32_t count_ = 0;
  bool is_probing_ = false;
};

}  // namespace carafe::heap
