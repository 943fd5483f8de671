// Copies what is reachable out of the young generation, and out of the old regions up to some rank: into survivor
// regions, or once it is old enough into the old space. Workers that race for an object both copy it, and the one that
// is first to forward it wins.
//
// The hard case is an object that cannot move, because it is pinned or there is no room. It gets the `stayed` bit and
// is scanned where it is, and its region becomes old with just such objects in it. So an evacuation always completes.
#pragma once

#include "heap/spaces.h"

namespace carafe::heap {

struct Tenuring {
  size_t survivor_regions;  // What does not fit in so many is promoted.
  uint32_t threshold;       // The age at which an object is promoted.
  uint32_t max_threshold;   // The same for humongous arrays of primitives, which cost nothing to keep young.
};

struct EvacuationPlan {
  Tenuring tenuring;
  Rank rank = young_rank;
  size_t workers = 1;
};

struct Evacuation {
  std::array<size_t, header::max_age + 1> bytes_by_age{};  // Of the survivors.
  size_t promoted_size = 0;                                // What came from old regions included.
  size_t lasting_size = 0;  // Of the survivors of the last collection that are still alive.
  size_t workers = 0;       // That copied something.
  bool ran_out_of_room = false;
};

Evacuation evacuate(Spaces& spaces, const EvacuationPlan& plan);

}  // namespace carafe::heap
