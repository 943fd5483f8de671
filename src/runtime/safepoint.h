// Stopping the world. The thread that asks does the work itself, while all the others are safe.
//
// A plain std::mutex is fine for state that is never held across a safepoint. Code that may poll, allocate or call Java
// while it holds a lock takes that lock with lock_safely().
#pragma once

#include <mutex>

#include "base/function_ref.h"
#include "runtime/thread.h"

namespace carafe {

// The constructor is itself a safepoint, as another thread may stop the world first. Stops nest.
class StoppedWorld {
 public:
  explicit StoppedWorld(Thread& thread);
  // Asks `is_needed` once it is this thread's turn, and stops nobody if it is not.
  StoppedWorld(Thread& thread, FunctionRef<bool()> is_needed);
  StoppedWorld(const StoppedWorld&) = delete;
  ~StoppedWorld();

  explicit operator bool() const { return is_needed_; }
  // All attached threads, the one that stopped the world among them.
  std::span<Thread* const> threads() const;

 private:
  bool is_outermost_;
  bool is_needed_;
};

// Held while the world is stopped, and while a thread attaches or detaches.
std::mutex& world_mutex();

// Waits for the mutex in the safe state.
std::unique_lock<std::mutex> lock_safely(Thread& thread, std::mutex& mutex);

}  // namespace carafe
