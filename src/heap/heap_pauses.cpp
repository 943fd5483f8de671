// What happens while the world is stopped, around the collector's own work.
#include "heap/gc_log.h"
#include "heap/heap.h"
#include "heap/verifier.h"

namespace carafe::heap {
namespace {

using Phase = ConcurrentCycle::Phase;

// Under stress, every so many collections one is full, or starts a concurrent cycle. Then fewer are full.
constexpr uint64_t stress_cycle = 16;
constexpr uint64_t concurrent_stress_cycle = 8 * stress_cycle;
// The next dead loaders will need this again.
constexpr size_t slack_for_dead_loaders = regions_for(mib);

}  // namespace

void Heap::in_pause(ThreadContext* thread, FunctionRef<void()> work) {
  in_pause_if(thread, [] { return true; }, work);
}

void Heap::in_pause_if(ThreadContext* thread, FunctionRef<bool()> is_needed, FunctionRef<void()> work) {
  auto request = [&] { return is_needed() && ++pause_requests_ != 0; };
  spaces_.host.stop_world(thread, request, [&] {
    std::scoped_lock turn(turn_);
    std::scoped_lock lock(mutex_);
    spaces_.references.layout = spaces_.host.reference_layout();
    add_new_old_objects();
    collector_.cycle().take_snapshot_buffers();
    bool was_marking = collector_.cycle().is_marking();
    work();
    if (was_marking && !collector_.cycle().is_marking()) {
      markings_ended_++;
      os::futex_wake_all(markings_ended_);
    }
    pause_requests_--;
    wake_background();
  });
}

void Heap::add_new_old_objects() {
  auto add = [&](Word object) { spaces_.old.add_object(object, object_size(object_at(object))); };
  for (Word object = first_word_of(Regions::first()); object < image_end_; object = end_of(object)) add(object);
  image_end_ = 0;
  for (Word object : pretenured_) add(object);
  pretenured_.clear();
}

void Heap::stress(ThreadContext& thread) {
  uint64_t count = ++stress_count_;
  if (count % settings_.stress_interval != 0) return;
  uint64_t round = count / settings_.stress_interval;
  in_pause(&thread, [&] {
    bool is_concurrent = collector_.is_concurrent();
    bool is_full = round % (is_concurrent ? concurrent_stress_cycle : stress_cycle) == 0;
    if (is_full || collector_.next_scope() == Scope::full) return run_full(Cause::stress);
    run_young(Cause::stress, is_concurrent && round % stress_cycle == 1 && collector_.cycle().phase() == Phase::idle);
    // The heap's own thread hardly gets a turn.
    if (round % 2 == 0 && collector_.cycle().has_concurrent_work()) advance_cycle();
  });
}

void Heap::collect(ThreadContext& thread, Scope scope, Cause cause) {
  in_pause(&thread, [&] { run_collection(scope, cause); });
}

bool Heap::is_concurrent() {
  std::scoped_lock lock(mutex_);
  return collector_.is_concurrent();
}

bool Heap::is_large() {
  std::scoped_lock lock(mutex_);
  return collector_.sizing().is_large(collector_.old_regions());
}

bool Heap::start_marking(ThreadContext& thread, Cause cause) {
  bool is_free = false;
  auto can_start = [&] { return is_free = !collector_.cycle().is_marking(); };
  in_pause_if(&thread, can_start, [&] {
    run_young(cause, true);
    wake_background();
    if (!background_) run_full(cause);
  });
  return is_free;
}

void Heap::wait_for_marking() {
  uint32_t ended = markings_ended_;
  while (collector_.cycle().is_marking() && markings_ended_ == ended) os::futex_wait(markings_ended_, ended);
}

void Heap::run_collection(Scope scope, Cause cause) {
  if (scope == Scope::full) return run_full(cause);
  run_young(cause, false);
  if (collector_.is_cycle_behind()) advance_cycle();
}

void Heap::run_young(Cause cause, bool starts_cycle) {
  Event event = begin(Scope::young, cause);
  size_t filled = cause == Cause::allocation ? spaces_.regions.count(RegionKind::eden) : 0;
  if (2 * filled < collector_.eden_limit()) filled = 0;
  retire_all_buffers();
  YoungOutcome outcome =
      collector_.collect_young({.filled = filled, .starts_cycle = starts_cycle, .soft_deadline = soft_deadline(cause)});
  claimed_regions_ = pretenured_size_ = 0;
  size_t goal = cause == Cause::allocation ? collector_.regions_worth_touching() : 0;
  resident_goal_ = goal > spaces_.regions.resident_count() ? goal : 0;
  bool is_garbage_first = settings_.composition.kind == CollectorKind::garbage_first;
  const std::array names{is_garbage_first ? "Young (Normal)" : "Young", "Young (Concurrent Start)", "Young (Mixed)"};
  event.name = names[static_cast<size_t>(outcome.kind)];
  gc_log::note_survivors(outcome.evacuation);
  event.workers = std::max<size_t>(outcome.evacuation.workers, 1);
  end(event);
  if (outcome.evacuation.ran_out_of_room) run_full(cause);
}

void Heap::run_full(Cause cause) {
  show_to_listener(Listener::Moment::before, cause);
  Event event = begin(Scope::full, cause);
  event.name = "Full";
  retire_all_buffers();
  event.workers = collector_.collect_full(soft_deadline(cause));
  claimed_regions_ = pretenured_size_ = resident_goal_ = 0;
  // A program that ran out of room will soon fill the old generation again.
  bool expects_growth = cause == Cause::allocation || cause == Cause::stress;
  size_t slack = cause == Cause::metadata ? slack_for_dead_loaders : 0;
  spaces_.regions.shrink_to(collector_.wanted_regions(expects_growth) + slack);
  if (!expects_growth) spaces_.regions.cut_last_huge_page();
  end(event);
  show_to_listener(Listener::Moment::after, cause);
}

void Heap::advance_cycle() {
  Event event = begin(Scope::full, Cause::cycle);
  collector_.cycle().take_snapshot_buffers();
  if (!collector_.advance_cycle()) return;
  event.name = "Remark";
  // Monitors take a count of garbage-first's old collector for a sign of trouble.
  event.is_counted = settings_.composition.kind != CollectorKind::garbage_first;
  end(event);
}

Heap::Event Heap::begin(Scope scope, Cause cause) {
  Event event{.scope = scope, .cause = cause, .start = os::monotonic_nanos(), .before = measure()};
  gc_log::pause_begins(spaces_.host.metadata_size());
  verify("before a collection");
  update_allowance();
  return event;
}

void Heap::end(const Event& event) {
  verify("after a collection");
  update_allowance();
  clock_millis_ = (os::monotonic_nanos() - start_nanos_) / nanos_per_milli;
  spaces_.host.collection_ended(clock_millis_);
  record(event);
}

void Heap::verify(const char* moment) {
  if (!settings_.verifies) return;
  verify_heap(spaces_, collector_.cycle().phase() == Phase::evacuating ? last_rank : young_rank, moment);
}

int64_t Heap::soft_deadline(Cause cause) const {
  if (cause == Cause::last_resort) return clear_soft;
  size_t allowance = spaces_.regions.allowance();
  size_t live = std::min(allowance, collector_.sizing().live());
  return clock_millis_ - settings_.soft_reference_millis(live * region_size, (allowance - live) * region_size);
}

}  // namespace carafe::heap
