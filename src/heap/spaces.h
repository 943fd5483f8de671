// The state that the allocator and the parts of every collector share.
#pragma once

#include "heap/old_space.h"
#include "heap/references.h"
#include "heap/settings.h"
#include "heap/workers.h"

namespace carafe::heap {

struct Spaces {
  Spaces(Host& host, const Settings& settings)
      : host(host),
        regions(settings.max_size, settings.verifies, settings.has_memory_limit),
        old(regions, settings.composition.young_workers) {}

  // The strong roots, but for the pins.
  void visit_roots(RootVisitor& visitor, Scope scope = Scope::full) {
    scope == Scope::young ? host.visit_young_roots(visitor) : host.visit_roots(visitor);
    visitor(references.pending);
  }

  Host& host;
  Regions regions;
  OldSpace old;
  References references;
  Workers workers;
  std::vector<Word> pins;  // Objects that must not move, once for each pin.

  BumpSpace eden;  // The rest of its newest region.
  size_t survivor_size = 0;
};

}  // namespace carafe::heap
