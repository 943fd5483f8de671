#include "heap/concurrent_cycle.h"

#include "heap/barrier.h"
#include "heap/sweeper.h"

namespace carafe::heap {
namespace {

// Where the barrier reports, while `is_marking` is set.
Marking* snapshot = nullptr;
Host* snapshot_host = nullptr;

}  // namespace

void hand_in_snapshot_buffer(ThreadContext& thread) {
  SnapshotBuffer& buffer = thread.snapshot;
  if (buffer.count != 0) snapshot->add({buffer.entries, std::exchange(buffer.count, 0)});
}

void keep_alive(Ref<Object> object) {
  if (!object) return;
  ThreadContext* thread = snapshot_host->current_thread();
  if (!thread) return snapshot->add({&object, 1});
  if (thread->snapshot.count == SnapshotBuffer::capacity) hand_in_snapshot_buffer(*thread);
  if (!snapshot->is_live(object.bits())) thread->snapshot.entries[thread->snapshot.count++] = object;
}

ConcurrentCycle::~ConcurrentCycle() {
  if (marking_) heap::is_marking = false;
}

void ConcurrentCycle::set_barrier(bool is_on) {
  heap::is_marking = is_on;
  spaces_.host.for_each_thread([&](ThreadContext& thread) {
    thread.is_marking = is_on;
    thread.snapshot.count = 0;
  });
}

void ConcurrentCycle::start(int64_t soft_deadline) {
  abandon();
  findings_ = {};
  spaces_.old.start_marking();
  snapshot = &marking_.emplace(spaces_, Marking::Options{.is_snapshot = true, .soft_deadline = soft_deadline});
  snapshot_host = &spaces_.host;
  set_barrier(true);
  phase_ = Phase::marking;
}

void ConcurrentCycle::take_snapshot_buffers() {
  if (marking_) spaces_.host.for_each_thread([](ThreadContext& thread) { hand_in_snapshot_buffer(thread); });
}

void ConcurrentCycle::work(size_t workers, const Interruption& interruption) {
  int64_t start = os::thread_cpu_nanos();
  if (phase_ == Phase::sweeping) {
    sweep_regions(workers, interruption);
  } else if (marking_ && phase_ == Phase::marking && marking_->trace(workers, interruption)) {
    marking_->forget_reached_references();
    phase_ = Phase::marked;
  }
  findings_.cpu_nanos += os::thread_cpu_nanos() - start;
}

bool ConcurrentCycle::remark(size_t workers, int64_t deadline) {
  if (!marking_) return false;
  marking_->mark_running_classes();
  if (!marking_->trace(workers, {.deadline = deadline})) {
    phase_ = Phase::marking;
    return false;
  }
  set_barrier(false);
  marking_->finish();
  clear_weak_roots();
  spaces_.host.unload_unmarked_classes();
  marking_.reset();

  unswept_.clear();
  unswept_shares_.restart();
  for (size_t region = Regions::first(); region < spaces_.regions.end(); region++) {
    if (spaces_.regions.kind(region) != RegionKind::old) continue;
    unswept_.push_back({.region = static_cast<uint32_t>(region), .has_objects = spaces_.old.live_size(region) != 0});
  }
  findings_.live_size = spaces_.old.end_marking();
  phase_ = Phase::sweeping;
  return true;
}

void ConcurrentCycle::clear_weak_roots() {
  RootsTo weak_roots([&](Ref<Object>& slot) {
    if (!snapshot->is_live(slot.bits())) slot = nullptr;
  });
  spaces_.host.visit_weak_roots(weak_roots, Scope::full);
}

void ConcurrentCycle::sweep_regions(size_t workers, const Interruption& interruption) {
  spaces_.workers.run(workers, [&](size_t) {
    while (Shares::Range share = unswept_shares_.take(1, unswept_.size())) {
      sweep_region(unswept_[share.from]);
      if (interruption.is_due()) return;
    }
  });
  if (unswept_shares_.is_exhausted(unswept_.size())) phase_ = candidates_.is_empty() ? Phase::idle : Phase::evacuating;
}

void ConcurrentCycle::sweep_region(Unswept unswept) {
  size_t region = unswept.region;
  spaces_.old.marks().clear(first_word_of(region), first_word_of(region + 1));
  if (!unswept.has_objects) return;
  if (!candidates_.is_empty()) candidates_.remember_slots_in(region);
  if (composition_.sweeps && spaces_.regions.rank(region) == no_rank && is_worth_sweeping(spaces_, region)) {
    sweep(spaces_, region);
  }
}

void ConcurrentCycle::end_if_evacuated() {
  if (phase_ == Phase::evacuating && candidates_.is_empty()) phase_ = Phase::idle;
}

void ConcurrentCycle::abandon() {
  if (marking_) set_barrier(false);
  if (marking_ || phase_ == Phase::sweeping) spaces_.old.abandon_marking();
  marking_.reset();
  candidates_.abandon();
  phase_ = Phase::idle;
}

}  // namespace carafe::heap
