#include "heap/collector.h"

#include "heap/compactor.h"

namespace carafe::heap {
namespace {

using Phase = ConcurrentCycle::Phase;

// The default collector starts its workers once the heap has some size and young pauses have cost so much in all, and
// uses them for those that are long enough to share.
constexpr int64_t cost_without_workers = 20 * nanos_per_milli;
constexpr int64_t shareable_pause = nanos_per_milli / 2;
constexpr size_t small_heap = regions_for(16 * mib);
// The most that a pause spends on a cycle that is in time.
constexpr int64_t longest_slice = 10 * nanos_per_milli;

PauseTime end_pause(int64_t cpu_nanos, int64_t& last_end) {
  int64_t now = os::monotonic_nanos();
  return {.pause = cpu_nanos, .period = now - std::exchange(last_end, now)};
}

}  // namespace

Collector::Collector(Spaces& spaces, const Settings& settings)
    : spaces_(spaces),
      regions_(spaces.regions),
      settings_(settings),
      composition_(settings.composition),
      sizing_(settings),
      cycle_(spaces, composition_) {
  update_limits();
}

// Under stress the default collector shows all that it can do.
bool Collector::is_large() const {
  return !composition_.starts_serial || settings_.stress_interval != 0 || sizing_.is_large(old_regions());
}

bool Collector::is_concurrent() const {
  return composition_.is_concurrent() && (is_large() || cycle_.phase() != Phase::idle);
}

Scope Collector::next_scope() const {
  if (regions_.available() == 0) return Scope::full;
  return is_concurrent() || !is_full_due() ? Scope::young : Scope::full;
}

// What a young collection copies just before a full one is copied in vain.
bool Collector::is_full_due() const {
  size_t expected = composition_.favours_throughput ? regions_for(last_promoted_size_) / 2 : 0;
  return old_regions() + expected > sizing_.old_limit(false);
}

size_t Collector::wanted_regions(bool expects_growth) const {
  size_t old = regions_.used_count() - regions_.count(RegionKind::eden);
  if (expects_growth) old = std::max(old, sizing_.old_limit(is_concurrent()));
  size_t wanted = std::max(old + sizing_.young(), expects_growth ? regions_worth_touching() : 0);
  return std::min(std::max(wanted, regions_for(settings_.initial_size)), regions_.allowance());
}

// Under a limit, only memory that has been touched counts as taken.
size_t Collector::regions_worth_touching() const {
  bool is_hurried = is_concurrent() || composition_.favours_throughput;
  if (!is_hurried || !sizing_.is_large(old_regions()) || settings_.has_memory_limit) return 0;
  constexpr size_t slack = regions_for(4 * mib);
  size_t promoted = 2 * last_promoted_size_;
  size_t needed =
      regions_for(promoted - std::min(promoted, spaces_.old.hole_size() / 2)) + sizing_.tenuring().survivor_regions;
  return std::min(regions_.used_count() + eden_limit_ + needed + slack, regions_.allowance());
}

int64_t Collector::pause_goal() const {
  int64_t goal = sizing_.pause_goal(old_regions());
  return goal != 0 ? goal : longest_slice;
}

// Each worker fills regions of its own, so a small Eden does not pay for many.
size_t Collector::young_workers() const {
  constexpr size_t regions_per_worker = 2;
  bool is_worthwhile = (young_nanos_ > shareable_pause && all_young_nanos_ > cost_without_workers &&
                        regions_.resident_count() > small_heap) ||
                       settings_.stress_interval != 0;
  if (composition_.starts_serial && !is_worthwhile) return 1;
  return std::clamp<size_t>(eden_limit_ / regions_per_worker, 1, composition_.young_workers);
}

bool Collector::is_cycle_due() const {
  if (!is_concurrent() || cycle_.phase() != Phase::idle) return false;
  if (old_regions() > sizing_.old_limit(true)) return true;
  bool could_shrink =
      sizing_.is_large(old_regions()) && regions_.resident_count() > regions_for(settings_.initial_size);
  return could_shrink && os::monotonic_nanos() - last_marking_end_ > sizing_.marking_rest();
}

// How many times smaller Eden is than it should be, for lack of room.
double Collector::crowding() const { return static_cast<double>(wanted_eden()) / static_cast<double>(eden_limit_); }

bool Collector::is_cycle_behind() const {
  if (!cycle_.has_concurrent_work()) return false;
  if (crowding() > 1) return true;
  size_t limit = sizing_.old_limit(true);
  size_t room = regions_.allowance() - std::min(regions_.allowance(), limit);
  if (cycle_.phase() == Phase::sweeping) return regions_.available() < room / 4;
  return old_regions() > limit + std::min(room / 2, limit + sizing_.headroom());
}

// Any slice is shorter than the full collection that comes when the room is used up.
int64_t Collector::slice_length() const {
  if (settings_.stress_interval != 0) return nanos_per_milli / 4;
  int64_t usual = std::min(pause_goal() / 2, longest_slice);
  if (!is_cycle_behind()) return usual;
  constexpr double most_crowding = 4;
  return static_cast<int64_t>(static_cast<double>(std::max(usual, young_nanos_)) * std::min(crowding(), most_crowding));
}

YoungOutcome Collector::collect_young(const YoungCollection& request) {
  int64_t start = os::thread_cpu_nanos();
  update_limits();
  auto kind = YoungOutcome::Kind::plain;
  EvacuationPlan plan{.tenuring = sizing_.tenuring(), .workers = young_workers()};
  Candidates::Batch batch;
  // Also where a marking starts, or markings that are requested one after the other would never evacuate anything.
  if (cycle_.phase() == Phase::evacuating) {
    kind = YoungOutcome::Kind::mixed;
    batch = take_candidates();
    plan.rank = batch.rank;
  }
  if (request.starts_cycle || is_cycle_due()) {
    kind = YoungOutcome::Kind::concurrent_start;
    plan.tenuring.threshold = 0;
  }

  size_t eden_size = std::max<size_t>(regions_.count(RegionKind::eden), 1) * region_size;
  Evacuation evacuation = evacuate(spaces_, plan);
  cycle_.count_promoted(evacuation.promoted_size);
  cycle_.end_if_evacuated();
  if (kind == YoungOutcome::Kind::concurrent_start) cycle_.start(request.soft_deadline);

  PauseTime time = end_pause(os::thread_cpu_nanos() - start, last_young_end_);
  last_promoted_size_ = evacuation.promoted_size - std::min(evacuation.promoted_size, batch.live_size);
  size_t copied = last_promoted_size_ + spaces_.survivor_size;
  auto survival =
      static_cast<double>(copied - std::min(copied, evacuation.lasting_size)) / static_cast<double>(eden_size);
  survival_ = std::min(std::max(survival, (survival_ + survival) / 2), 1.0);
  all_young_nanos_ += time.pause;
  if (batch.regions != 0) {
    int64_t old_nanos = std::max(time.pause - (young_nanos_ / 2), time.pause / 2) + 1;
    copied_per_nano_ = (copied_per_nano_ + (static_cast<double>(batch.live_size) / old_nanos)) / 2;
  } else {
    young_nanos_ = ((3 * young_nanos_) + time.pause) / 4;
  }
  sizing_.after_young(evacuation, kind == YoungOutcome::Kind::plain ? request.filled : 0, old_regions(), time);
  update_limits();
  return {.kind = kind, .evacuation = evacuation};
}

// Half of the pause goes to old regions, or more if the old generation would otherwise grow.
Candidates::Batch Collector::take_candidates() {
  auto affordable = static_cast<size_t>(copied_per_nano_ * static_cast<double>(pause_goal()) / 2);
  if (settings_.stress_interval != 0) affordable = 0;
  return cycle_.candidates().take(affordable, 2 * last_promoted_size_, regions_.available() * region_size / 2);
}

size_t Collector::collect_full(int64_t soft_deadline) {
  int64_t start = os::thread_cpu_nanos();
  size_t workers = full_workers();
  // A marking that was overtaken would have seen more promoted, had there been room.
  size_t growth = cycle_.is_marking() ? regions_for(cycle_.findings().promoted_size) * 3 / 2 : 0;
  cycle_.abandon();
  is_reclaiming_ = false;
  spaces_.old.forget_objects();
  Extents extents(regions_);
  Marking marking(spaces_, {.soft_deadline = soft_deadline, .extents = &extents});
  marking.trace(workers);
  marking.finish();
  spaces_.host.unload_unmarked_classes();
  compact_heap(spaces_, extents, workers);
  spaces_.host.all_objects_became_old();

  last_promoted_size_ = 0;
  sizing_.after_marking(old_regions(), growth, end_pause(os::thread_cpu_nanos() - start, last_marking_end_));
  update_limits();
  return workers;
}

bool Collector::advance_cycle() {
  int64_t deadline = os::monotonic_nanos() + slice_length();
  size_t workers = is_cycle_behind() ? composition_.young_workers : 1;
  if (cycle_.phase() == Phase::sweeping) cycle_.work(workers, {.deadline = deadline});
  if (!cycle_.remark(workers, deadline)) return false;

  const ConcurrentCycle::Findings& findings = cycle_.findings();
  size_t growth = regions_for(findings.promoted_size);
  size_t live = regions_for(findings.live_size);
  // What was promoted meanwhile counts as marked, but much of it may be dead.
  sizing_.after_marking(live - std::min(growth, live) / 2, growth, end_pause(findings.cpu_nanos, last_marking_end_));
  choose_candidates();
  is_reclaiming_ = true;
  update_limits();
  return true;
}

// Where the holes are swept, evacuation gains only what they cannot: whole regions, for Eden or for the kernel.
void Collector::choose_candidates() {
  if (!composition_.evacuates_old) return;
  size_t live_size = cycle_.findings().live_size;
  size_t old_size = regions_.count(RegionKind::old) * region_size;
  if (!composition_.sweeps) return cycle_.candidates().choose(SIZE_MAX, old_size / 32);
  if (settings_.stress_interval != 0) return cycle_.candidates().choose((old_size - live_size) / 2, 0);

  size_t needed = std::max(live_size + (sizing_.headroom() * region_size), settings_.initial_size);
  size_t excess = old_size - std::min(old_size, needed);
  size_t reserve = regions_.allowance() / 8;
  size_t shortfall = (reserve - std::min(reserve, regions_.available())) * region_size;
  cycle_.candidates().choose(std::max(excess, shortfall), shortfall != 0 ? region_size : old_size / 8);
}

void Collector::after_idling() {
  sizing_.after_idling();
  update_limits();
}

// A mixed collection needs time for old regions.
size_t Collector::wanted_eden() const {
  bool is_halved = cycle_.phase() == Phase::evacuating && settings_.least_young_size == 0;
  return std::max<size_t>(sizing_.eden() / (is_halved ? 2 : 1), 1);
}

// Eden leaves room for what a young collection will copy, some of which fits into holes.
void Collector::update_limits() {
  sizing_.set_capacity(regions_.allowance());
  if (is_reclaiming_ && cycle_.phase() == Phase::idle) {
    is_reclaiming_ = false;
    sizing_.after_reclaiming(old_regions());
  }
  auto free = static_cast<double>(regions_.available() + regions_.count(RegionKind::eden));
  double holes = static_cast<double>(spaces_.old.hole_size()) / region_size;
  double spare = std::max(free + (holes / 2) - static_cast<double>(regions_.count(RegionKind::survivor)), 0.0);
  double room = std::min(spare / (1 + (1.5 * survival_)), free / 1.25);
  if (composition_.favours_throughput && is_full_due()) room = free;
  eden_limit_ = std::clamp<size_t>(static_cast<size_t>(room), 1, wanted_eden());
}

}  // namespace carafe::heap
