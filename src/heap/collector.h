// Decides when and what to collect, and has the parts that its Composition names do it.
#pragma once

#include "heap/concurrent_cycle.h"
#include "heap/sizing.h"

namespace carafe::heap {

struct YoungCollection {
  size_t filled;          // How many regions of Eden the program filled, or zero if it did not run out of them.
  bool starts_cycle;      // Even if none is due. No marking is in progress.
  int64_t soft_deadline;  // For the cycle; see Discovery.
};

struct YoungOutcome {
  enum class Kind : uint8_t { plain, concurrent_start, mixed };

  Kind kind;
  Evacuation evacuation;
};

// All of it needs the heap's lock. Collections need a pause too, with no allocation buffer in use.
class Collector {
 public:
  Collector(Spaces& spaces, const Settings& settings);

  // How many regions the program may fill between the last collection and the next.
  size_t eden_limit() const { return eden_limit_; }
  const Sizing& sizing() const { return sizing_; }
  size_t old_regions() const { return regions_for(spaces_.old.used_size()); }
  // For a marking in a pause.
  size_t full_workers() const { return is_large() ? composition_.full_workers : 1; }
  // What to collect, now that Eden is full.
  Scope next_scope() const;
  // Whether the old generation is collected beside the program, at the heap's present size.
  bool is_concurrent() const;
  // How many regions are worth keeping resident: for what is in use now, or for the old generation at its limit.
  size_t wanted_regions(bool expects_growth) const;
  // How many should be resident before the next young collection, or zero if its length is of no concern.
  size_t regions_worth_touching() const;

  YoungOutcome collect_young(const YoungCollection& request);
  // Returns how many workers it had.
  size_t collect_full(int64_t soft_deadline);

  ConcurrentCycle& cycle() { return cycle_; }
  // Whether the program fills the old generation so much faster than the cycle runs that pauses must work on it.
  bool is_cycle_behind() const;
  // Does a short pause's worth of the cycle. Returns whether that ended the marking.
  bool advance_cycle();

  void after_idling();

 private:
  bool is_large() const;
  bool is_full_due() const;
  bool is_cycle_due() const;
  size_t wanted_eden() const;
  double crowding() const;
  int64_t slice_length() const;
  int64_t pause_goal() const;
  size_t young_workers() const;
  Candidates::Batch take_candidates();
  void choose_candidates();
  void update_limits();

  Spaces& spaces_;
  Regions& regions_;
  const Settings& settings_;
  const Composition& composition_;
  Sizing sizing_;
  ConcurrentCycle cycle_;
  size_t eden_limit_ = 0;
  bool is_reclaiming_ = false;  // From a remark until the sizing has heard of the cycle's end.

  int64_t last_young_end_ = os::monotonic_nanos();
  int64_t last_marking_end_ = last_young_end_;
  int64_t young_nanos_ = 0;  // A moving average.
  int64_t all_young_nanos_ = 0;
  size_t last_promoted_size_ = 0;
  double survival_ = 0;            // The share of Eden that was copied of late.
  double copied_per_nano_ = 0.25;  // In bytes, by mixed collections.
};

}  // namespace carafe::heap
