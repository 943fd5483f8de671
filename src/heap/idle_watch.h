// Tells from the process's CPU time and allocation when a program has gone idle, and its heap is worth a collection.
//
// A program that wakes briefly may have dropped its data, so that too earns a collection, but each that finds nothing
// makes the next wait longer. A program that does not run at all is never collected twice.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/durations.h"

namespace carafe::heap {

class IdleWatch {
 public:
  // In nanoseconds. The CPU time leaves out the watching thread's.
  struct Sample {
    int64_t time = 0;
    int64_t cpu = 0;
    uint64_t allocated_regions = 0;
  };

  static constexpr int64_t interval = nanos_per_second;

  // When the watch begins, and after the heap's own workers have run.
  void restart(const Sample& sample) { last_ = sample; }
  int64_t next_time() const { return last_.time + interval; }
  // Returns whether to collect now.
  bool observe(const Sample& sample);
  // With what the collection took, and whether it freed much.
  void after_collection(int64_t nanos, bool was_fruitful);

 private:
  static constexpr int64_t least_patience = 2 * interval;

  Sample last_;
  int64_t quiet_nanos_ = 0;
  int64_t patience_ = least_patience;
  bool has_run_ = true;
};

}  // namespace carafe::heap
