// Stopping the world. The thread that asks does the work itself, while all the others are safe.
//
// A plain std::mutex is fine for state that is never held across a safepoint. Code that may poll, allocate or call Java
// while it holds a lock takes that lock with lock_safely().
#pragma once

#include <mutex>

#include "runtime/thread.h"

namespace carafe {

// The constructor is itself a safepoint, as another thread may stop the world first. Stops nest.
class StoppedWorld {
 public:
  explicit StoppedWorld(Thread& thread);
  StoppedWorld(const StoppedWorld&) = delete;
  ~StoppedWorld();

  // All attached threads, the one that stopped the world among them.
  std::span<Thread* const> threads() const;

 private:
  bool is_outermost_;
};

// Held while the world is stopped, and while a thread attaches or detaches.
std::mutex& world_mutex();

// Waits for the mutex in the safe state.
std::unique_lock<std::mutex> lock_safely(Thread& thread, std::mutex& mutex);

}  // namespace carafe
