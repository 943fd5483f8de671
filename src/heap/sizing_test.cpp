#include "heap/sizing.h"

#include <gtest/gtest.h>

namespace carafe::heap {
namespace {

constexpr int64_t milli = 1'000'000;
constexpr Settings roomy{.max_size = gib, .initial_size = 8 * mib};

size_t eden_after(Sizing& sizing, int collections, PauseTime time) {
  for (int i = 0; i < collections; i++) sizing.after_young({}, sizing.eden(), 0, time);
  return sizing.eden() * region_size;
}

TEST(Sizing, EdenGrowsWithTheTimeLostAndShrinksAgain) {
  Sizing sizing(roomy);
  EXPECT_EQ(eden_after(sizing, 100, {.pause = milli, .period = 50 * milli}), 4 * mib);
  EXPECT_EQ(eden_after(sizing, 10'000, {.pause = milli, .period = 22 * milli}), 4 * mib);
  size_t after_short_job = eden_after(sizing, 30, {.pause = 3 * milli, .period = 22 * milli});
  EXPECT_GT(after_short_job, 8 * mib);
  EXPECT_LT(after_short_job, 12 * mib);
  EXPECT_EQ(eden_after(sizing, 50, {.pause = 5 * milli, .period = 10 * milli}), 64 * mib);
  EXPECT_EQ(eden_after(sizing, 50, {.pause = milli, .period = 1000 * milli}), 4 * mib);
}

TEST(Sizing, EdenOutlastsCalmPhasesOnceMuchTimeIsLost) {
  Sizing sizing(roomy);
  auto eden_after_phases = [&](int count) {
    for (int i = 0; i < count; i++) {
      eden_after(sizing, 10, {.pause = 4 * milli, .period = 20 * milli});
      eden_after(sizing, 8, {.pause = milli / 10, .period = 20 * milli});
    }
    return sizing.eden() * region_size;
  };
  EXPECT_LT(eden_after_phases(10), 16 * mib);
  EXPECT_EQ(eden_after_phases(10), 64 * mib);
  EXPECT_EQ(eden_after(sizing, 50, {.pause = milli, .period = 1000 * milli}), 4 * mib);
}

TEST(Sizing, ALargeEdenGoesWithTheDataThatItGrewFor) {
  Sizing sizing(roomy);
  for (int i = 0; i < 50; i++)
    sizing.after_young({}, 0, regions_for(100 * mib), {.pause = 50 * milli, .period = 60 * milli});
  EXPECT_EQ(sizing.eden() * region_size, 200 * mib);
  sizing.after_marking(1, 0, {.pause = milli, .period = 1000 * milli});
  EXPECT_EQ(sizing.eden() * region_size, 64 * mib);
}

TEST(Sizing, DataThatHasJustAppearedIsMarkedAgainSooner) {
  Sizing sizing(roomy);
  auto rest_after = [&](size_t live_size, int64_t cost) {
    sizing.after_marking(regions_for(live_size), 0, {.pause = cost, .period = 1000 * milli});
    return sizing.marking_rest() / milli;
  };
  for (int64_t expected : {1875, 3750, 7500, 15'000, 15'000}) EXPECT_EQ(rest_after(50 * mib, milli), expected);
  EXPECT_EQ(rest_after(70 * mib, 200 * milli), 40'000);
  EXPECT_EQ(rest_after(250 * mib, 200 * milli), 5000);
}

TEST(Sizing, AGivenYoungSizeIsKept) {
  const Settings given{
      .max_size = gib, .initial_size = 8 * mib, .least_young_size = 10 * mib, .most_young_size = 10 * mib};
  Sizing sizing(given);
  EXPECT_EQ(eden_after(sizing, 50, {.pause = 5 * milli, .period = 10 * milli}), 8 * mib);
  EXPECT_EQ(sizing.young() * region_size, 10 * mib);
}

TEST(Sizing, PromotionStartsAtTheAgeThatFillsHalfASurvivorSpace) {
  Sizing sizing(roomy);
  size_t fifth = sizing.survivor() * region_size / 5;
  sizing.after_young({.bytes_by_age = {0, fifth, fifth, fifth, fifth}}, 0, 0, {.pause = 0, .period = milli});
  EXPECT_EQ(sizing.tenuring().threshold, 3);
  sizing.after_young({.bytes_by_age = {0, fifth}}, 0, 0, {.pause = 0, .period = milli});
  EXPECT_EQ(sizing.tenuring().threshold, 15);
}

TEST(Sizing, SurvivorsThatLastArePromotedButForASample) {
  auto survivor_regions = [](bool adapts, size_t old, size_t lasting_size) {
    const Settings settings{.max_size = gib, .least_young_size = 100 * mib, .adapts_tenuring = adapts};
    Sizing sizing(settings);
    for (size_t lasting : {size_t{0}, mib, lasting_size}) {
      sizing.after_young({.bytes_by_age = {0, mib}, .lasting_size = lasting}, 0, regions_for(old), {0, milli});
    }
    return sizing.tenuring().survivor_regions;
  };
  EXPECT_EQ(survivor_regions(true, 100 * mib, mib), 2);
  EXPECT_EQ(survivor_regions(true, 100 * mib, mib / 2), 40);
  EXPECT_EQ(survivor_regions(true, 10 * mib, mib), 40);
  EXPECT_EQ(survivor_regions(false, 100 * mib, mib), 40);
}

TEST(Sizing, TheOldLimitFollowsLiveDataAndCostButLeavesRoomForEden) {
  Sizing sizing(roomy);
  sizing.after_marking(400, 0, {.pause = milli, .period = 1000 * milli});
  EXPECT_EQ(sizing.old_limit(false), 600);
  sizing.after_marking(400, 0, {.pause = 500 * milli, .period = 1000 * milli});
  EXPECT_EQ(sizing.old_limit(false), 1600);
  sizing.after_marking(4000, 0, {.pause = 500 * milli, .period = 1000 * milli});
  EXPECT_EQ(sizing.old_limit(false), 4072);
}

TEST(Sizing, CostlyMarkingsEarnALargeHeapNoMoreRoom) {
  constexpr Settings vast{.max_size = 16 * gib, .initial_size = 8 * mib};
  Sizing sizing(vast);
  sizing.after_marking(regions_for(gib), 0, {.pause = 500 * milli, .period = 1000 * milli});
  EXPECT_EQ(sizing.old_limit(false) * region_size, 5 * gib / 2);
}

TEST(Sizing, AMarkingStartsEarlyEnoughForWhatTheLastOneSawPromoted) {
  Sizing sizing(roomy);
  sizing.after_marking(2000, 0, {.pause = 500 * milli, .period = 1000 * milli});
  size_t relaxed = sizing.old_limit(true);
  sizing.after_marking(2000, 800, {.pause = 500 * milli, .period = 1000 * milli});
  EXPECT_LT(sizing.old_limit(true), relaxed);
  EXPECT_LE(sizing.old_limit(true) + 1600, regions_for(gib));
}

TEST(Sizing, AThroughputGoalSetsTheSizeOfEden) {
  auto eden_for = [](double goal) {
    const Settings settings{.composition = compose(CollectorKind::parallel, 2, 1), .max_size = gib, .time_goal = goal};
    Sizing sizing(settings);
    // Each collection takes a millisecond, and the program a millisecond for each MiB.
    for (int i = 0; i < 50; i++) eden_after(sizing, 1, {milli, static_cast<int64_t>(sizing.eden()) * milli / 4});
    return sizing.eden() * region_size;
  };
  EXPECT_EQ(eden_for(0.1), 16 * mib);
  EXPECT_GE(eden_for(0.01), 100 * mib);
}

// The program spends a millisecond on each MiB of a large heap, and `pause_for` is the cost of collecting so many.
size_t settled_eden(const Settings& settings, int64_t (*pause_for)(int64_t mebibytes)) {
  Sizing sizing(settings);
  size_t largest = 0;
  for (int i = 0; i < 300; i++) {
    auto size = static_cast<int64_t>(sizing.eden() + 3) / 4;
    sizing.after_young({}, sizing.eden(), regions_for(512 * mib), {pause_for(size), pause_for(size) + (size * milli)});
    if (i > 280) largest = std::max(largest, sizing.eden());
  }
  return largest * region_size / mib;
}

TEST(Sizing, EdenKeepsToThePauseGoal) {
  Settings settings{.composition = compose(CollectorKind::garbage_first, 2, 1), .max_size = 4 * gib};
  auto proportional = [](int64_t size) { return size * milli / 4; };
  settings.pause_goal = 5 * milli;
  EXPECT_NEAR(settled_eden(settings, proportional), 20, 2);
  settings.pause_goal = 50 * milli;
  EXPECT_NEAR(settled_eden(settings, proportional), 200, 20);
}

TEST(Sizing, TheDefaultGoalGivesWayWhereASmallEdenGainsNothing) {
  const Settings settings{.composition = compose(CollectorKind::adaptive, 2, 1), .max_size = 4 * gib};
  EXPECT_NEAR(settled_eden(settings, [](int64_t size) { return size * milli / 4; }), 16, 2);
  EXPECT_GT(settled_eden(settings, [](int64_t) { return 20 * milli; }), 300);
}

TEST(Sizing, ARelaxedGoalHoldsAgainSoonAfterTheProgramCalmsDown) {
  const Settings settings{.composition = compose(CollectorKind::adaptive, 2, 1), .max_size = 4 * gib};
  constexpr size_t old = regions_for(512 * mib);
  Sizing sizing(settings);
  for (int i = 0; i < 40; i++) sizing.after_young({}, sizing.eden(), old, {.pause = 20 * milli, .period = 40 * milli});
  size_t relaxed = sizing.eden();
  sizing.after_young({}, 0, old, {.pause = 20 * milli, .period = 2000 * milli});
  EXPECT_LT(sizing.eden(), relaxed / 3 * 2);
}

}  // namespace
}  // namespace carafe::heap
