#include "heap/sizing.h"

#include <gtest/gtest.h>

namespace carafe::heap {
namespace {

constexpr int64_t milli = 1'000'000;
constexpr Settings roomy{.max_size = gib, .initial_size = 8 * mib};

size_t eden_after(Sizing& sizing, int collections, PauseTime time) {
  for (int i = 0; i < collections; i++) sizing.after_young({}, 0, time);
  return sizing.eden() * region_size;
}

TEST(Sizing, EdenGrowsWithTheTimeLostAndShrinksAgain) {
  Sizing sizing(roomy);
  EXPECT_EQ(eden_after(sizing, 100, {.pause = milli, .period = 50 * milli}), 4 * mib);
  size_t after_short_job = eden_after(sizing, 30, {.pause = 3 * milli, .period = 30 * milli});
  EXPECT_GT(after_short_job, 8 * mib);
  EXPECT_LT(after_short_job, 12 * mib);
  EXPECT_EQ(eden_after(sizing, 50, {.pause = 5 * milli, .period = 10 * milli}), 64 * mib);
  EXPECT_EQ(eden_after(sizing, 50, {.pause = milli, .period = 1000 * milli}), 4 * mib);
}

TEST(Sizing, ALargeEdenGoesWithTheDataThatItGrewFor) {
  Sizing sizing(roomy);
  for (int i = 0; i < 50; i++)
    sizing.after_young({}, regions_for(100 * mib), {.pause = 50 * milli, .period = 60 * milli});
  EXPECT_EQ(sizing.eden() * region_size, 200 * mib);
  sizing.after_full(1, {.pause = milli, .period = 1000 * milli});
  EXPECT_EQ(sizing.eden() * region_size, 64 * mib);
}

TEST(Sizing, AGivenYoungSizeIsKept) {
  const Settings given{.max_size = gib, .initial_size = 8 * mib, .young_size = 10 * mib};
  Sizing sizing(given);
  EXPECT_EQ(eden_after(sizing, 50, {.pause = 5 * milli, .period = 10 * milli}), 8 * mib);
  EXPECT_EQ(sizing.young() * region_size, 10 * mib);
}

TEST(Sizing, PromotionStartsAtTheAgeThatFillsHalfASurvivorSpace) {
  Sizing sizing(roomy);
  size_t fifth = sizing.survivor() * region_size / 5;
  sizing.after_young({.bytes_by_age = {0, fifth, fifth, fifth, fifth}}, 0, {.pause = 0, .period = milli});
  EXPECT_EQ(sizing.tenuring().threshold, 3);
  sizing.after_young({.bytes_by_age = {0, fifth}}, 0, {.pause = 0, .period = milli});
  EXPECT_EQ(sizing.tenuring().threshold, 15);
}

TEST(Sizing, TheOldLimitFollowsLiveDataAndCostButLeavesRoomForEden) {
  Sizing sizing(roomy);
  sizing.after_full(400, {.pause = milli, .period = 1000 * milli});
  EXPECT_EQ(sizing.old_limit(), 600);
  sizing.after_full(400, {.pause = 500 * milli, .period = 1000 * milli});
  EXPECT_EQ(sizing.old_limit(), 1600);
  sizing.after_full(4000, {.pause = 500 * milli, .period = 1000 * milli});
  EXPECT_EQ(sizing.old_limit(), 4072);
}

}  // namespace
}  // namespace carafe::heap
