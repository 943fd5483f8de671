// Counts that only monitoring reads, and the word that it gets when any of the VM's counts has changed.
#pragma once

#include <atomic>
#include <cstdint>

#include "base/bits.h"

namespace carafe {

struct ClassStatistics {
  std::atomic<int64_t> defined;  // From class files, and so without those of the JDK image.
  std::atomic<int64_t> defining_nanos;
  std::atomic<size_t> unloaded_bytes;
};

[[gnu::visibility("hidden")]] inline ClassStatistics class_statistics;

// Called on any thread, which may hold any lock. Null until something monitors the VM.
[[gnu::visibility("hidden")]] inline void (*statistics_listener)() = nullptr;

// Classes, compiled code or threads have come or gone.
inline void note_new_statistics() {
  if (auto* listener = load_acquire(statistics_listener)) listener();
}

}  // namespace carafe
