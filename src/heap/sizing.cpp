#include "heap/sizing.h"

namespace carafe::heap {
namespace {

constexpr size_t first_eden = regions_for(4 * mib);
// Eden may always grow to this, and beyond it only in step with the old generation.
constexpr size_t modest_eden = regions_for(64 * mib);
constexpr size_t first_old_headroom = regions_for(32 * mib);
constexpr size_t least_old_headroom = regions_for(16 * mib);

// Shares of the program's time that the collections of one scope take.
constexpr double cheap = 0.01;
constexpr double costly = 0.03;
constexpr double very_costly = 0.15;

// Eden grows by this for each nanosecond of a pause, times the share of the time that pauses take. A larger Eden does
// nothing for a program that is building its lasting data, so growth is earned by time that has really been lost:
// slowly in a short job, and within a fraction of a second where collecting is most of the work.
constexpr double regions_per_nano = 3e-6;

size_t smallest_eden(const Settings& settings) {
  if (settings.young_size != 0) {
    size_t young = regions_for(settings.young_size);
    return std::max<size_t>(young - (2 * (young / (settings.survivor_ratio + 2))), 1);
  }
  return std::min(std::max(first_eden, regions_for(settings.initial_size) / 4), regions_for(settings.max_size) / 3);
}

}  // namespace

Sizing::Sizing(const Settings& settings)
    : settings_(settings),
      capacity_(regions_for(settings.max_size)),
      smallest_eden_(smallest_eden(settings)),
      eden_(static_cast<double>(smallest_eden_)),
      tenuring_threshold_(settings.max_tenuring_threshold) {
  set_old_limit(0, first_old_headroom);
}

Tenuring Sizing::tenuring() const {
  return {.survivor_regions = survivor(),
          .threshold = tenuring_threshold_,
          .max_threshold = settings_.max_tenuring_threshold};
}

void Sizing::after_young(const Evacuation& evacuation, size_t old, PauseTime time) {
  if (settings_.young_size == 0) resize_eden(old, time);

  // Objects are promoted from the age at which the younger ones fill half of a survivor space.
  size_t room = survivor() * region_size / 2;
  uint32_t age = 0;
  for (size_t filled = 0; age < settings_.max_tenuring_threshold && filled <= room;) {
    filled += evacuation.bytes_by_age[++age];
  }
  tenuring_threshold_ = age;
}

void Sizing::resize_eden(size_t old, PauseTime time) {
  young_share_ = (young_share_ + time.share()) / 2;
  double wanted = eden_;
  if (young_share_ > costly) {
    wanted += std::min(static_cast<double>(time.pause) * young_share_ * regions_per_nano, eden_);
  } else if (young_share_ < cheap) {
    wanted -= eden_ / 8;
  }
  set_eden(wanted, old);
}

void Sizing::set_eden(double wanted, size_t old) {
  size_t largest = std::min(std::max(modest_eden, 2 * old), capacity_ / 3);
  eden_ = std::max<double>(std::min<double>(wanted, largest), smallest_eden_);
}

void Sizing::after_full(size_t live, PauseTime time) {
  if (settings_.young_size == 0) set_eden(eden_, live);
  double share = time.share();
  if (share > very_costly) {
    set_old_limit(live, 3 * live);
  } else {
    set_old_limit(live, share > cheap ? 3 * live / 2 : live / 2);
  }
}

void Sizing::set_old_limit(size_t live, size_t headroom) {
  size_t initial = regions_for(settings_.initial_size);
  size_t wanted = std::max(live + std::max(headroom, least_old_headroom), initial - std::min(initial, young()));
  // Some of the free regions stay for the young generation.
  old_limit_ = std::min(wanted, live + ((capacity_ - live) * 3 / 4));
}

}  // namespace carafe::heap
