// Merging packs. Each run that learns something adds one, and each makes a miss dearer.
#pragma once

#include "warm/store/folder.h"
#include "warm/store/pack.h"

namespace carafe::store {

struct MergeLimits {
  uint64_t size = UINT64_MAX;  // Beyond it, the least recently used records are dropped.
  // So are those that were last used so many seconds before the latest pack was written. A program's rest costs
  // nothing.
  uint32_t idle_seconds = UINT32_MAX;
  const std::atomic<bool>* is_cancelled = nullptr;
};

// Writes the latest intact record of each key to `path`, those that one run used together and in its order. The packs
// come oldest first. Those that are damaged, or by another maker than the last, are passed over.
bool merge_packs(std::span<const std::string> packs, const std::string& draft_path, const std::string& path,
                 const MergeLimits& limits);

// Replaces the program's latest `count` packs by one, unless another process is merging.
bool merge_latest_packs(const ProgramFolder& program, size_t count, const MergeLimits& limits);

// How many of the latest packs should become one, given their sizes and how many bytes there is time to copy. A pack is
// copied only with at least half its size in later ones, so that a large one is seldom copied.
size_t count_worth_merging(std::span<const uint64_t> sizes, uint64_t affordable);

}  // namespace carafe::store
