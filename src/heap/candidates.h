// The old regions that are evacuated after a marking, the emptiest first, a few with each young collection.
//
// Each gets a rank. One pass over the old objects then writes the ranks that they refer to into their cards, beside the
// program: whatever that stores meanwhile dirties its card, and the next young collection finds the rank.
#pragma once

#include "heap/spaces.h"

namespace carafe::heap {

class Candidates {
 public:
  // The next so many regions.
  struct Batch {
    Rank rank = young_rank;
    size_t regions = 0;
    size_t live_size = 0;
  };

  explicit Candidates(Spaces& spaces) : spaces_(spaces) {}

  // Just after a marking. Chooses regions until they hold `wanted` bytes of garbage, or none if they hold less than
  // `least`.
  void choose(size_t wanted, size_t least);
  // For each region that was old at the time of the choice.
  void remember_slots_in(size_t region) const;

  bool is_empty() const { return next_ == chosen_.size(); }
  // Takes at least one rank, and goes on while it has less than `live_size` to copy or `garbage` to gain. Stops before
  // it has more to copy than `room`.
  Batch take(size_t live_size, size_t garbage, size_t room);
  void abandon();

 private:
  bool can_evacuate(size_t region) const;
  void assign_ranks();

  Spaces& spaces_;
  std::vector<uint32_t> chosen_;
  size_t next_ = 0;
};

}  // namespace carafe::heap
