#include "heap/pause_control.h"

namespace carafe::heap {
namespace {

constexpr double smallest_eden = regions_for(1 * mib);
constexpr uint32_t probe_interval = 4;
constexpr double worthwhile_saving = 0.25;
constexpr double costly = 0.05;
constexpr double ruinous = 0.5;
constexpr double step = 1.25;

}  // namespace

void PauseControl::tighten_if_cheap(double share) {
  if (share >= costly) return;
  double relaxation = std::max(relaxation_ * std::max(share / costly, 0.25), 1.0);
  eden_ = std::max(eden_ * relaxation / relaxation_, smallest_eden);
  relaxation_ = relaxation;
}

void PauseControl::learn(const Pause& pause, size_t wanted) {
  auto nanos = static_cast<double>(std::max<int64_t>(pause.pause, 1));
  if (std::exchange(is_probing_, false)) {
    double saving = std::clamp(1 - (nanos / static_cast<double>(last_pause_)), 0.0, 0.75);
    saving_ += (saving - saving_) / 4;
    return;
  }
  last_pause_ = static_cast<int64_t>(nanos);
  bool is_limiting = eden_ < static_cast<double>(wanted);
  bool is_costly = is_limiting && pause.share > (is_firm_ ? ruinous : costly);
  if (is_costly && saving_ < worthwhile_saving) {
    relaxation_ *= step;
  } else {
    relaxation_ = std::max(relaxation_ / step, 1.0);
  }

  double fitting = static_cast<double>(pause.eden) * static_cast<double>(pause.goal) * relaxation_ / nanos;
  // It shrinks at once, and grows fast only while pauses are far below the goal.
  double next = fitting < eden_ ? (eden_ + (3 * fitting)) / 4 : std::min((3 * eden_ + fitting) / 4, 2 * eden_);
  eden_ = std::max(std::min(next, 2 * static_cast<double>(wanted)), smallest_eden);
  is_probing_ = is_limiting && (is_costly || relaxation_ > 1) && ++count_ % probe_interval == 0;
}

}  // namespace carafe::heap
