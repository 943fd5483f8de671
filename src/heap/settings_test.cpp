#include "heap/settings.h"

#include <gmock/gmock.h>

#include "base/flags.h"

namespace carafe::heap {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr Machine machine{.memory = gib, .processors = 4};

SettingsOutcome outcome_of(Flags flags, const std::vector<std::string>& given = {}, const Machine& on = machine) {
  return settle_flags(flags, given, on);
}

std::string fault_of(const Flags& flags) { return outcome_of(flags).fault.value_or(""); }

TEST(Settings, ContradictionsAreRefusedByName) {
  EXPECT_THAT(fault_of({.max_heap_size = 8 * mib, .initial_heap_size = 16 * mib}), HasSubstr("(-Xms)"));
  EXPECT_THAT(fault_of({.max_heap_size = kib}), HasSubstr("(-Xmx)"));
  EXPECT_THAT(fault_of({.use_serial_gc = true, .use_g1_gc = true}), HasSubstr("UseSerialGC and UseG1GC"));
  EXPECT_EQ(fault_of({.use_par_new_gc = true, .use_mark_sweep_gc = true}), "");
}

TEST(Settings, AYoungGenerationThatIsTooLargeIsFitted) {
  SettingsOutcome outcome = outcome_of({.max_heap_size = 8 * mib, .young_size = 16 * mib});
  EXPECT_THAT(outcome.warnings, testing::ElementsAre(HasSubstr("(-Xmn)")));
  EXPECT_EQ(outcome.settings.most_young_size, 8 * mib);
  outcome = outcome_of({.young_size = 16 * mib, .max_young_size = 8 * mib});
  EXPECT_THAT(outcome.warnings, testing::ElementsAre(HasSubstr("MaxNewSize")));
  EXPECT_EQ(outcome.settings.most_young_size, 16 * mib);
}

TEST(Settings, WhatIsNotThereSaysSo) {
  EXPECT_THAT(outcome_of({.use_z_gc = true}).warnings, ElementsAre(HasSubstr("UseZGC selects the default")));
  EXPECT_THAT(outcome_of({.max_heap_size = 2048 * gib}).warnings, ElementsAre(HasSubstr("960g")));
}

TEST(Settings, SoftReferencesFollowTheProgramUnlessTheHeapWasSized) {
  const Settings unsized = outcome_of({}).settings;
  EXPECT_EQ(unsized.soft_reference_millis(mib, 4 * gib), 128'000);
  EXPECT_EQ(unsized.soft_reference_millis(gib, 4 * gib), 1'024'000);
  EXPECT_EQ(unsized.soft_reference_millis(gib, 10 * mib), 10'000);
  const Settings sized = outcome_of({.max_heap_size = 8 * gib}, {"MaxHeapSize"}).settings;
  EXPECT_EQ(sized.soft_reference_millis(mib, 4 * gib), 4'096'000);
}

// The bound in whole GiB, and whether references are narrow.
std::pair<size_t, bool> width_of(Flags flags, const std::vector<std::string>& given = {}, const Machine& on = machine) {
  size_t size = settle_flags(flags, given, on).settings.max_size;
  return {size / gib, flags.use_compressed_oops};
}

TEST(Settings, ReferencesAreWideOnlyIfTheHeapNeedsIt) {
  using testing::Pair;
  EXPECT_THAT(width_of({.max_heap_size = 31 * gib}), Pair(31, true));
  EXPECT_THAT(width_of({.max_heap_size = 32 * gib}), Pair(32, false));
  EXPECT_THAT(width_of({.initial_heap_size = 500 * gib}), Pair(500, false));
  EXPECT_THAT(outcome_of({.max_heap_size = 64 * gib}).warnings, ElementsAre());
  EXPECT_THAT(outcome_of({.max_heap_size = 64 * gib}, {"UseCompressedOops"}).warnings,
              ElementsAre(HasSubstr("too large")));

  constexpr Machine large{.memory = 1024 * gib};
  EXPECT_THAT(width_of({}, {}, large), Pair(31, true));
  EXPECT_THAT(width_of({.use_compressed_oops = false}, {"UseCompressedOops"}, large), Pair(256, false));
  EXPECT_THAT(width_of({}, {"MaxRAMPercentage"}, large), Pair(256, false));
  EXPECT_THAT(width_of({}, {"MaxRAMPercentage", "UseCompressedOops"}, large), Pair(31, true));
  EXPECT_THAT(width_of({}, {"MaxRAM"}, {.memory = 64 * gib, .has_memory_limit = true}), Pair(31, true));
}

TEST(Settings, TheDefaultBoundFollowsMemoryAndTheInitialSize) {
  EXPECT_EQ(outcome_of({}).settings.max_size, 256 * mib);
  EXPECT_EQ(outcome_of({.initial_heap_size = 512 * mib}).settings.max_size, 512 * mib);
  constexpr Machine limited{.memory = gib, .has_memory_limit = true};
  EXPECT_EQ(outcome_of({}, {}, limited).settings.max_size, 768 * mib);
  EXPECT_EQ(outcome_of({}, {"MaxRAMPercentage"}, limited).settings.max_size, 256 * mib);
}

TEST(Settings, MinRamPercentageSetsTheBoundOfASmallHeapOnly) {
  EXPECT_EQ(outcome_of({.min_ram_percentage = 6.25}, {"MinRAMPercentage"}).settings.max_size, 64 * mib);
  EXPECT_EQ(outcome_of({.min_ram_percentage = 80}, {"MinRAMPercentage"}).settings.max_size, 256 * mib);
}

TEST(Settings, NewRatioBoundsTheYoungGeneration) {
  Settings settings = outcome_of({.initial_heap_size = 64 * mib, .new_ratio = 7}, {"NewRatio"}).settings;
  EXPECT_EQ(settings.least_young_size, 8 * mib);
  EXPECT_EQ(settings.most_young_size, 32 * mib);
}

TEST(Settings, WorkersFollowTheProcessorsAndTheFlags) {
  EXPECT_EQ(outcome_of({}).settings.composition.young_workers, 4);
  EXPECT_EQ(outcome_of({.use_serial_gc = true}).settings.composition.young_workers, 1);
  EXPECT_EQ(outcome_of({.use_parallel_gc = true, .parallel_gc_threads = 7}).settings.composition.full_workers, 7);
  EXPECT_EQ(outcome_of({.use_parallel_gc = true}, {"UseParallelOldGC"}).settings.composition.full_workers, 1);
  EXPECT_EQ(outcome_of({.use_mark_sweep_gc = true, .parallel_cms_threads = 3}).settings.composition.concurrent_workers,
            3);
}

}  // namespace
}  // namespace carafe::heap
