// The state that the allocator and the parts of every collector share.
#pragma once

#include "heap/card_table.h"
#include "heap/references.h"
#include "heap/work_list.h"

namespace carafe::heap {

struct Spaces {
  Spaces(Host& host, size_t heap_size, bool poisons) : host(host), regions(heap_size, poisons) {}

  // The strong roots, but for the pins.
  void visit_roots(RootVisitor& visitor) {
    host.visit_roots(visitor);
    visitor(references.pending());
  }

  Host& host;
  Regions regions;
  CardTable cards{regions};
  WorkList work{regions};
  References references;
  std::vector<Word> pins;  // Objects that must not move, once for each pin.

  // The rest of the newest region of each kind.
  BumpSpace eden;
  BumpSpace survivor;
  BumpSpace old;
};

}  // namespace carafe::heap
