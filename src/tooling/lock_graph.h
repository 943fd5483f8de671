// Which thread waits for which. The world is stopped for as long as a graph is used.
#pragma once

#include <vector>

#include "base/hash_map.h"
#include "runtime/thread.h"

namespace carafe {

inline bool is_alive(const Thread& thread) { return thread.object() && thread.object()->thread() == &thread; }
inline ThreadStatus status_of(const Thread& thread) { return static_cast<ThreadStatus>(thread.object()->status()); }

class LockGraph {
 public:
  // The monitor that a thread enters or waits on, or what it is parked for.
  struct Awaited {
    Ref<Object> object;
    Ref<ThreadObject> owner;
  };

  explicit LockGraph(std::span<Thread* const> threads);

  Awaited awaited_by(const Thread& thread) const;
  // In each cycle, a thread waits for the next.
  std::vector<std::vector<Thread*>> deadlocks(bool only_monitors) const;

 private:
  Thread* holder_for(const Thread& thread, bool only_monitors) const;

  std::span<Thread* const> threads_;
  HashMap<uint64_t, Thread*> monitor_owners_;
};

// The locks of java.util.concurrent that are held, by the bits of their owners' references. Only the heap knows of
// them, so this walks it: without marking if it may show dead ones, which must not be kept.
HashMap<uintptr_t, std::vector<Ref<Object>>> owned_synchronizers(Thread& thread, bool with_dead);

}  // namespace carafe
