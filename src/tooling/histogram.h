// How many objects of each class the heap holds.
#pragma once

#include <string>
#include <vector>

#include "heap/usage.h"
#include "runtime/thread.h"

namespace carafe {

// `live` is what a full collection leaves, and `all` has the dead objects too that none has taken yet.
enum class Population : uint8_t { live, all };

// Calls `inspect` while the world is stopped.
void inspect_heap(Thread& thread, Population population, FunctionRef<void(heap::Listener::ObjectWalk)> inspect);

struct HistogramRow {
  std::string name;
  std::string module;  // Empty for an unnamed one.
  uint64_t count = 0;
  uint64_t bytes = 0;
};

// The most bytes come first.
std::vector<HistogramRow> count_objects(Thread& thread, Population population);
// As `jmap -histo` prints it.
std::string describe_histogram(Thread& thread, Population population);

}  // namespace carafe
