// Where the process's memory is. The kernel says what is resident in each mapping, so the parts add up to the resident
// set, and nothing has to be tracked beforehand.
#pragma once

#include <string>
#include <vector>

#include "runtime/thread.h"

namespace carafe {

struct MemoryCategory {
  const char* name;
  size_t reserved = 0;
  size_t resident = 0;
};

// Always the same categories, in the same order.
std::vector<MemoryCategory> measure_native_memory(Thread& thread);

// A line for each mapping that has resident pages, with its category.
std::string describe_mappings();

}  // namespace carafe
