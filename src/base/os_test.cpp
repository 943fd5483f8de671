#include "base/os.h"

#include <gtest/gtest.h>
#include <sys/mman.h>

#include "base/bits.h"

namespace carafe::os {
namespace {

TEST(Memory, IsAlignedAndReadsAsZeroAfterDiscarding) {
  char* start = reserve(3 * page_size, Access::read_write, 2 * mib);
  ASSERT_NE(start, nullptr);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(start) % (2 * mib), 0U);
  start[0] = start[page_size] = 1;
  discard(start + page_size, page_size);
  EXPECT_EQ(start[0], 1);
  EXPECT_EQ(start[page_size], 0);
  release(start, 3 * page_size);
}

TEST(Memory, ReadsAsZeroAfterDiscardingWhenLocked) {
  char* start = reserve(page_size, Access::read_write);
  ASSERT_EQ(mlock(start, page_size), 0);
  start[0] = 1;
  discard(start, page_size);
  EXPECT_EQ(start[0], 0);
  release(start, page_size);
}

TEST(Memory, AnImpossibleReservationFails) { EXPECT_EQ(reserve(size_t{1} << 60, Access::none), nullptr); }

TEST(Futex, WaitEndsAtTheDeadlineOrOnAnotherValue) {
  std::atomic<uint32_t> word = 1;
  int64_t deadline = monotonic_nanos() + 2'000'000;
  futex_wait(word, 1, deadline);
  EXPECT_GE(monotonic_nanos(), deadline);
  futex_wait(word, 0);
}

TEST(Stack, BoundsHoldTheCurrentFrame) {
  auto frame = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  EXPECT_LT(current_stack().low, frame);
  EXPECT_GT(current_stack().high, frame);
}

}  // namespace
}  // namespace carafe::os
