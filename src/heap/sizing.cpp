#include "heap/sizing.h"

#include <numeric>

#include "base/durations.h"

namespace carafe::heap {
namespace {

constexpr size_t first_eden = regions_for(4 * mib);
// Eden may always grow to this, and beyond it only in step with the old generation.
constexpr size_t modest_eden = regions_for(64 * mib);
constexpr size_t first_old_headroom = regions_for(32 * mib);
constexpr size_t least_old_headroom = regions_for(16 * mib);
// Costly markings earn more headroom than the usual, but only up to this in all.
constexpr size_t most_earned_headroom = regions_for(512 * mib);
// A collector that favours throughput starts with so many times as much.
constexpr size_t lavish = 4;

// From either of these on, a heap is large.
constexpr size_t large_live = regions_for(40 * mib);
constexpr size_t large_old = regions_for(64 * mib);

// Shares of the program's time that the collections of one scope take.
constexpr double cheap = 0.01;
constexpr double costly = 0.03;
constexpr double very_costly = 0.15;
// An Eden that the processor's cache holds speeds the program up, so its collections may take more.
constexpr size_t cached_eden = regions_for(8 * mib);
constexpr double costly_in_cache = 0.05;

// Eden grows by this for each nanosecond of a pause, times the share of the time that pauses take beyond `costly`. A
// larger Eden does nothing for a program that is building its lasting data, so growth is earned by time that has really
// been lost: slowly in a short job, and within a fraction of a second where collecting is most of the work.
constexpr double regions_per_nano = 3e-6;

// A program that has lost this much beyond its fair share is no short job. Its Eden grows at once, up to the modest
// size, and does not shrink in the calm between its busy phases until that loss, of which twice as much is remembered,
// has been made up for.
constexpr double lasting_loss = 400e6;

// With no flag, the pauses of a large heap aim at a millisecond for each 128 MiB, within these bounds.
constexpr int64_t goal_per_region = nanos_per_milli / regions_for(128 * mib);
constexpr int64_t shortest_goal = 2'000'000;
constexpr int64_t longest_goal = 16'000'000;

// The usual rest between markings is this long, or so many times what the last one took.
constexpr int64_t shortest_rest = 15'000'000'000;
constexpr int64_t rest_factor = 200;
// Data that has just appeared is the likeliest to die, so the rests start this much shorter after a jump.
constexpr int64_t rest_divisor_after_jump = 8;

double fair_share(double eden) { return eden < cached_eden ? costly_in_cache : costly; }

size_t scaled(const Settings& settings, size_t size) {
  return settings.composition.favours_throughput ? lavish * size : size;
}

size_t eden_within(const Settings& settings, size_t young_size) {
  size_t young = regions_for(young_size);
  return std::max<size_t>(young - (2 * (young / (settings.survivor_ratio + 2))), 1);
}

size_t largest_eden_of(const Settings& settings) {
  if (settings.most_young_size != 0) return eden_within(settings, settings.most_young_size);
  return regions_for(settings.max_size) / 3;
}

size_t smallest_eden_of(const Settings& settings) {
  if (settings.least_young_size != 0) return eden_within(settings, settings.least_young_size);
  size_t wanted = std::max(scaled(settings, first_eden), regions_for(settings.initial_size) / 4);
  return std::min(wanted, largest_eden_of(settings));
}

}  // namespace

Sizing::Sizing(const Settings& settings)
    : settings_(settings),
      capacity_(regions_for(settings.max_size)),
      largest_eden_(largest_eden_of(settings)),
      smallest_eden_(smallest_eden_of(settings)),
      eden_(static_cast<double>(smallest_eden_)),
      tenuring_threshold_(settings.max_tenuring_threshold),
      pauses_(settings.pause_goal != 0),
      has_pause_goal_(pause_goal(0) != 0),
      headroom_(scaled(settings, first_old_headroom)) {}

// A size that the user has asked for comes before the pause goal.
size_t Sizing::eden() const {
  auto eden = static_cast<size_t>(eden_);
  if (!has_pause_goal_) return eden;
  return std::max(std::min(eden, pauses_.eden()), settings_.least_young_size != 0 ? smallest_eden_ : 1);
}

Tenuring Sizing::tenuring() const {
  // Where nearly all survivors survive again, keeping them young only copies them twice. A sample shows if that
  // changes.
  size_t sample = std::min(survivor(), std::max(survivor() / 16, settings_.composition.young_workers));
  return {.survivor_regions = survivors_last_ ? sample : survivor(),
          .threshold = tenuring_threshold_,
          .max_threshold = settings_.max_tenuring_threshold};
}

bool Sizing::is_large(size_t old) const { return live_ > large_live || old > large_old; }

int64_t Sizing::pause_goal(size_t old) const {
  if (settings_.pause_goal != 0 || !settings_.composition.starts_serial) return settings_.pause_goal;
  if (!is_large(old) && regions_for(settings_.initial_size) <= large_old) return 0;
  return std::clamp(static_cast<int64_t>(old) * goal_per_region, shortest_goal, longest_goal);
}

void Sizing::after_young(const Evacuation& evacuation, size_t filled, size_t old, PauseTime time) {
  young_share_ = (young_share_ + time.share()) / 2;
  const double loss = static_cast<double>(time.pause) - (fair_share(eden_) * static_cast<double>(time.period));
  lost_nanos_ = std::clamp(lost_nanos_ + loss, 0.0, 2 * lasting_loss);
  int64_t goal = pause_goal(old);
  has_pause_goal_ = goal != 0;
  pauses_.tighten_if_cheap(time.share());
  if (has_pause_goal_ && filled != 0) {
    pauses_.learn({.eden = filled, .pause = time.pause, .goal = goal, .share = young_share_},
                  static_cast<size_t>(eden_));
  }
  set_eden(wanted_eden(time), old);
  adapt_tenuring(evacuation, old);
}

void Sizing::adapt_tenuring(const Evacuation& evacuation, size_t old) {
  size_t survivors = std::accumulate(evacuation.bytes_by_age.begin(), evacuation.bytes_by_age.end(), size_t{0});
  size_t earlier = std::exchange(survivor_size_, survivors);
  if (earlier != 0)
    survivors_last_ = settings_.adapts_tenuring && is_large(old) && evacuation.lasting_size > earlier / 5 * 4;

  // Objects are promoted from the age at which the younger ones fill their share of a survivor space.
  size_t room = tenuring().survivor_regions * region_size * settings_.target_survivor_percent / 100;
  uint32_t age = 0;
  for (size_t size = 0; age < settings_.max_tenuring_threshold && size <= room;) size += evacuation.bytes_by_age[++age];
  tenuring_threshold_ = age;
}

double Sizing::wanted_eden(PauseTime time) const {
  bool favours_throughput = settings_.composition.favours_throughput;
  const double excess = young_share_ - fair_share(eden_);
  const bool has_lost_much = lost_nanos_ > lasting_loss && !favours_throughput;
  const double least = has_lost_much ? std::min<double>(eden_ * (1 + std::max(excess, 0.0)), modest_eden) : 0;
  if (young_share_ < (favours_throughput ? settings_.time_goal / 4 : cheap)) return std::max(eden_ * 7 / 8, least);
  if (favours_throughput) return eden_ * std::clamp(young_share_ / settings_.time_goal, 1.0, 2.0);
  return std::max(eden_ + std::clamp(static_cast<double>(time.pause) * excess * regions_per_nano, 0.0, eden_), least);
}

void Sizing::set_eden(double wanted, size_t old) {
  size_t largest = settings_.most_young_size != 0 ? largest_eden_ : std::min(largest_eden_, capacity_ / 3);
  if (!settings_.composition.favours_throughput) largest = std::min(largest, std::max(modest_eden, 2 * old));
  // A concurrent cycle needs room for the promotions of several collections.
  size_t free = capacity_ - std::min(capacity_, live_);
  if (settings_.composition.is_concurrent() && is_large(old)) largest = std::min(largest, free / 4);
  if (settings_.has_memory_limit) largest = std::min(largest, free / 6);
  eden_ = std::max<double>(std::min<double>(wanted, largest), smallest_eden_);
}

void Sizing::after_marking(size_t live, size_t growth, PauseTime time) {
  set_eden(eden_, live);
  rest_divisor_ = live > 3 * live_ / 2 ? rest_divisor_after_jump : std::max<int64_t>(rest_divisor_ / 2, 1);
  marking_nanos_ = time.pause;
  live_ = reclaimed_to_ = live;
  growth_ = growth;
  double share = time.share();
  if (share > (settings_.composition.favours_throughput ? settings_.time_goal : very_costly)) {
    headroom_ = std::clamp(scaled(settings_, most_earned_headroom), 3 * live / 2, 3 * live);
  } else {
    headroom_ = share > cheap ? 3 * live / 2 : live / 2;
  }
  headroom_ = std::max(headroom_, scaled(settings_, least_old_headroom));
}

int64_t Sizing::marking_rest() const { return std::max(shortest_rest, rest_factor * marking_nanos_) / rest_divisor_; }

void Sizing::after_idling() {
  eden_ = static_cast<double>(smallest_eden_);
  young_share_ = 0;
  lost_nanos_ = 0;
}

size_t Sizing::old_limit(bool is_concurrent) const {
  auto less = [](size_t whole, size_t part) { return whole - std::min(whole, part); };
  if (is_concurrent && settings_.initiating_percent != 0) return capacity_ * settings_.initiating_percent / 100;
  size_t wanted = std::max(
      {live_ + headroom_, reclaimed_to_ + (headroom_ / 2), less(regions_for(settings_.initial_size), young())});
  // Some of the free regions stay for the young generation, and for what is promoted until a marking ends.
  size_t free = less(capacity_, reclaimed_to_);
  // Under a limit, half of what is free is left to the rest of the process, and to others that share the limit.
  if (settings_.has_memory_limit) wanted = std::min(wanted, reclaimed_to_ + (free / 3));
  if (!is_concurrent) return std::min(wanted, reclaimed_to_ + (free * 3 / 4));
  return std::min(wanted, reclaimed_to_ + std::clamp(less(free, young() + (2 * growth_)), free / 16, free * 5 / 8));
}

}  // namespace carafe::heap
