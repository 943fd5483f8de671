// The VM counts time in nanoseconds.
#pragma once

#include <cstdint>

namespace carafe {

inline constexpr int64_t nanos_per_milli = 1'000'000;
inline constexpr int64_t nanos_per_second = 1000 * nanos_per_milli;

}  // namespace carafe
