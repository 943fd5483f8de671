// Sorting in vectors of 64 bytes, which needs CpuFeature::avx512.
#pragma once

#include <cstdint>

namespace carafe::leaves {

// After so many levels of partitions, a heap sort takes over.
void sort_widely(int32_t* items, int length, int most_depth);
void sort_widely(int64_t* items, int length, int most_depth);

}  // namespace carafe::leaves
