#include "runtime/wake_watch.h"

#include <sched.h>

#include <algorithm>

#include "base/os.h"

namespace carafe {
namespace {

constexpr int64_t watch_nanos = 20'000;
constexpr int most_skips = 255;

// A thread that yields to a busy one waits out that one's time slice, while a sleeper would have been run at once. So
// after such a delay no thread watches for a while, which bounds the share of time that is lost.
constexpr int64_t shortest_delay = 300'000;
constexpr int64_t longest_delay = 10'000'000;
constexpr int rest_per_delay = 32;
std::atomic<int64_t> resting_until = 0;

// Each watch in vain doubles the number of sleeps that go without one.
thread_local int skips_after_watch = 0;
thread_local int skips_left = 0;

}  // namespace

bool watch_for_change(const std::atomic<uint32_t>& word, uint32_t expected, int64_t deadline) {
  if (skips_left > 0) {
    skips_left--;
    return false;
  }
  int64_t now = os::monotonic_nanos();
  if (now < resting_until.load(std::memory_order_relaxed)) return false;

  const int64_t end = std::min(deadline, now + watch_nanos);
  while (word == expected && now < end) {
    // The thread that will wake this one may be waiting for this processor.
    sched_yield();
    now = os::monotonic_nanos();
  }
  const bool has_changed = word != expected;
  const bool is_delayed = now - end > shortest_delay;
  if (has_changed && is_delayed)
    resting_until.store(now + (rest_per_delay * std::min(now - end, longest_delay)), std::memory_order_relaxed);
  skips_after_watch =
      has_changed && !is_delayed ? skips_after_watch / 2 : std::min((2 * skips_after_watch) + 1, most_skips);
  skips_left = skips_after_watch;
  return has_changed;
}

}  // namespace carafe
