// Copies what is reachable out of the young generation: into survivor regions, or once it is old enough into old ones.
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

struct Evacuation {
  std::array<size_t, header::max_age + 1> bytes_by_age{};  // Of the survivors.
  bool ran_out_of_room = false;
};

Evacuation evacuate_young(Spaces& spaces, const Tenuring& tenuring);

}  // namespace carafe::heap
