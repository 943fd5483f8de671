// What the runtime tells a recording. `witness` is null unless one is being made, so an event costs one test. Unlike an
// agent's Observer, a witness changes nothing of what the VM does.
//
// Each function is called on the thread concerned, which is running. None reaches a safepoint unless it says so.
#pragma once

#include "runtime/thread.h"

namespace carafe {

class Witness {
 public:
  virtual void thread_entered(Thread& thread) = 0;
  virtual void class_defined(const Class& type) = 0;
  // Around the heap's work in a pause. The heap is not locked.
  virtual void pause_starting() = 0;
  virtual void pause_ended() = 0;
  // The other threads still run. May reach a safepoint.
  virtual void vm_ending(Thread& thread) = 0;

 protected:
  ~Witness() = default;
};

// Changed only while the world is stopped. What it points to is never destroyed.
[[gnu::visibility("hidden")]] inline Witness* witness = nullptr;

}  // namespace carafe
