#include "heap/idle_watch.h"

#include <algorithm>
#include <utility>

namespace carafe::heap {
namespace {

// A program is quiet below these, in each interval.
constexpr int64_t quiet_cpu = IdleWatch::interval / 20;
constexpr uint64_t quiet_regions = 2;
// Less CPU time than this is an error of measurement.
constexpr int64_t least_run = 8'000;
// Fruitless collections take at most one part in so many of the time.
constexpr int64_t rest_factor = 200;

}  // namespace

bool IdleWatch::observe(const Sample& sample) {
  Sample last = std::exchange(last_, sample);
  int64_t cpu = sample.cpu - last.cpu;
  bool has_allocated = sample.allocated_regions - last.allocated_regions > quiet_regions;
  if (has_allocated) patience_ = least_patience;
  has_run_ |= has_allocated || cpu > least_run;
  quiet_nanos_ = has_allocated || cpu > quiet_cpu ? 0 : quiet_nanos_ + (sample.time - last.time);
  return has_run_ && quiet_nanos_ >= patience_;
}

void IdleWatch::after_collection(int64_t nanos, bool was_fruitful) {
  has_run_ = false;
  quiet_nanos_ = 0;
  patience_ =
      was_fruitful ? least_patience : std::min(2 * patience_, std::max(2 * least_patience, rest_factor * nanos));
}

}  // namespace carafe::heap
