// A collector is a policy: it decides when and what to collect, and composes the shared parts to do it.
#pragma once

#include <memory>

#include "heap/settings.h"
#include "heap/spaces.h"

namespace carafe::heap {

struct FullCollection {
  int64_t soft_deadline;  // See References.
  bool is_requested;      // By the program, not by a lack of room.
};

// All but eden_limit() is called with the world stopped and no allocation buffer in use.
class Collector {
 public:
  virtual ~Collector() = default;

  // How many regions the program may fill between the last collection and the next.
  virtual size_t eden_limit() const = 0;
  // What to collect, now that Eden is full.
  virtual Scope next_scope() const = 0;
  // Returns false if there was too little room, so that a full collection should follow.
  virtual bool collect_young() = 0;
  virtual void collect_full(const FullCollection& request) = 0;
};

// Copies the young generation and mark-compacts the whole heap, on the thread that ran out of room.
std::unique_ptr<Collector> make_serial_collector(Spaces& spaces, const Settings& settings);

}  // namespace carafe::heap
