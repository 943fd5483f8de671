// Looking out for a wake-up before going to sleep.
#pragma once

#include <atomic>
#include <cstdint>

namespace carafe {

// Gives true if `word` ceases to be `expected` within a few microseconds. Threads that hand work to each other then
// spare the kernel's sleep and wake-up, which cost more than that. It gives false at once where watching has not paid
// of late.
bool watch_for_change(const std::atomic<uint32_t>& word, uint32_t expected, int64_t deadline);

}  // namespace carafe
