// What sets each collector apart from the others.
#include <set>
#include <thread>

#include "heap/test_heap.h"

namespace carafe::heap {
namespace {

using enum CollectorKind;

class CollectorsTest : public TestHeap {
 protected:
  static constexpr uint32_t item_length = 62;
  static constexpr uint32_t item_size = 256;
  static constexpr uint32_t items_per_region = region_size / item_size;

  void start_with(CollectorKind kind, int64_t pause_goal = 0) {
    start({.composition = compose(kind, 2, 1),
           .max_size = 64 * mib,
           .max_tenuring_threshold = 0,
           .pause_goal = pause_goal,
           .verifies = true});
  }

  // Old, in order, and from the start of a region.
  void make_items(size_t count) {
    for (size_t i = 0; i < count; i++) root(make_ints(item_length));
    collect(Scope::full);
  }

  Ref<Object> make_watched() {
    if (!watched_) (watched_ = &define(ClassKind::instance, 16))->keeps_classes_alive = true;
    return make(*watched_, 0);
  }

  void mark_concurrently() {
    ASSERT_TRUE(heap->start_marking(thread, Cause::request));
    safely([&] { heap->wait_for_marking(); });
  }

  // The array holds its elements, and is the last root.
  void make_wide_graph(FunctionRef<Ref<Object>()> make_element) {
    constexpr int32_t length = 30'000;
    Ref<Object>& array = root(make_objects(length));
    for (int32_t i = 0; i < length; i++) {
      Ref<Object> element = make_element();
      store_element(array.as<ObjectArray>(), i, element);
    }
  }

  size_t most_young_workers(int attempts) {
    size_t most = 0;
    for (int i = 0; i < attempts && most < 2; i++) {
      roots.clear();
      make_wide_graph([&] { return make_ints(20); });
      collect(Scope::young);
      most = std::max(most, heap->history(Scope::young).last_workers);
    }
    return most;
  }

  // The first worker waits a while for company, so that the count does not depend on the scheduler.
  size_t full_workers(int patience_millis) {
    std::mutex mutex;
    std::set<std::thread::id> markers;
    make_wide_graph([&] { return make_watched(); });
    on_marking = [&] {
      std::unique_lock lock(mutex);
      markers.insert(std::this_thread::get_id());
      if (markers.size() > 1 || patience_millis-- <= 0) return;
      lock.unlock();
      usleep(1000);
    };
    collect(Scope::full);
    on_marking = nullptr;
    return markers.size();
  }

 private:
  Class* watched_ = nullptr;
};

TEST_F(CollectorsTest, SerialWorksAlone) {
  start_with(serial);
  EXPECT_EQ(most_young_workers(3), 1);
  EXPECT_EQ(full_workers(20), 1);
}

TEST_F(CollectorsTest, TheDefaultWorksAloneInASmallHeap) {
  start_with(adaptive);
  EXPECT_EQ(most_young_workers(1), 1);
  EXPECT_EQ(full_workers(20), 1);
  EXPECT_FALSE(heap->is_concurrent());
}

TEST_F(CollectorsTest, TheDefaultTurnsConcurrentInALargeHeap) {
  start_with(adaptive);
  for (int i = 0; i < 45; i++) root(make_ints(mib / 4));
  collect(Scope::full);
  EXPECT_TRUE(heap->is_concurrent());
  EXPECT_EQ(full_workers(20'000), 2);
}

TEST_F(CollectorsTest, ParNewSharesOnlyYoungCollections) {
  start_with(parallel_young);
  EXPECT_EQ(most_young_workers(2000), 2);
  EXPECT_EQ(full_workers(20), 1);
}

TEST_F(CollectorsTest, ParallelSharesBoth) {
  start_with(parallel);
  EXPECT_EQ(most_young_workers(2000), 2);
  EXPECT_EQ(full_workers(20'000), 2);
}

TEST_F(CollectorsTest, MarkSweepMarksWhileTheProgramRunsAndKeepsItsSnapshot) {
  start_with(mark_sweep);
  Ref<Object>& gate = root(make_watched());
  class_root = make_node(1);
  Ref<Object> hidden = make_node(2);
  store_reference(class_root, left_offset, hidden);
  // The marker is held just before it reaches the class's root.
  std::atomic<int> stage = 0;
  on_marking = [&] {
    EXPECT_FALSE(is_stopped);
    for (stage = 1; stage == 1;) usleep(100);
  };
  ASSERT_TRUE(heap->start_marking(thread, Cause::request));
  ASSERT_TRUE(wait_until([&] { return stage == 1; }));
  Ref<Object>& rescued = root(class_root->reference_at(left_offset));
  store_reference(class_root, left_offset, nullptr);
  stage = 2;
  safely([&] { heap->wait_for_marking(); });
  on_marking = nullptr;
  collect(Scope::young);
  EXPECT_EQ(number_of(rescued), 2);

  gate = nullptr;
  mark_concurrently();
  EXPECT_FALSE(class_root);
}

TEST_F(CollectorsTest, MarkSweepSweepsWhileTheProgramRunsAndFillsTheHoles) {
  start_with(mark_sweep);
  make_items(size_t{8} * items_per_region);
  std::deque<Ref<Object>> places = roots;
  for (size_t i = 0; i < roots.size(); i += 2) roots[i] = nullptr;
  mark_concurrently();
  EXPECT_EQ(heap->history(Scope::full).after_last[Pool::old].used, 8 * region_size);
  uint64_t pauses = collections(Scope::young) + collections(Scope::full);
  EXPECT_TRUE(wait_until([&] { return heap->usage()[Pool::old].used == 4 * region_size; }));
  EXPECT_EQ(collections(Scope::young) + collections(Scope::full), pauses);

  Ref<Object>& item = root(make_ints(item_length));
  collect(Scope::young);
  EXPECT_EQ(item, places[0]);
  for (size_t i = 1; i < places.size(); i += 2) ASSERT_EQ(roots[i], places[i]);
}

TEST_F(CollectorsTest, GarbageFirstTakesTheEmptiestRegionsFirstAndLeavesTheFullOnes) {
  start_with(garbage_first, /*pause_goal=*/1);
  constexpr std::array<size_t, 5> live_tenths{5, 10, 1, 7, 3};
  make_items(live_tenths.size() * items_per_region);
  std::deque<Ref<Object>> places = roots;
  for (size_t i = 0; i < places.size(); i++) {
    if (i % items_per_region % 10 >= live_tenths[i / items_per_region]) roots[i] = nullptr;
  }
  // It is found only through the remembered set.
  Ref<Object>& holder = root(make_node(0));
  store_reference(holder, left_offset, roots[(2 * items_per_region) + 10]);
  roots[(2 * items_per_region) + 10] = nullptr;
  mark_concurrently();

  std::vector<size_t> order;
  EXPECT_TRUE(wait_until([&] {
    collect(Scope::young);
    size_t before = order.size();
    for (size_t region = 0; region < live_tenths.size(); region++) {
      size_t first = region * items_per_region;
      if (std::exchange(places[first], roots[first]) != roots[first]) order.push_back(live_tenths[region]);
    }
    EXPECT_LE(order.size(), before + 1);
    return order.size() == 4;
  }));
  EXPECT_EQ(order, (std::vector<size_t>{1, 3, 5, 7}));
  EXPECT_EQ(holder->reference_at<Array>(left_offset)->length(), item_length);
  EXPECT_EQ(collections(Scope::full), 1);
}

TEST_F(CollectorsTest, AConcurrentMarkingClearsReferencesAndWeakRoots) {
  start_with(mark_sweep);
  Ref<Object>& dying = root(make_node(1));
  Ref<Object>& living = root(make_node(2));
  Ref<Object>& cleared = root(make_reference(ReferenceStrength::weak, dying));
  Ref<Object>& kept = root(make_reference(ReferenceStrength::weak, living));
  weak_roots = {dying, living};
  collect(Scope::full);
  dying = nullptr;
  mark_concurrently();
  EXPECT_EQ(heap->pending_references(), cleared);
  EXPECT_FALSE(cleared->reference_at(layout.referent));
  EXPECT_EQ(kept->reference_at(layout.referent), living);
  EXPECT_EQ(weak_roots, (std::deque<Ref<Object>>{nullptr, living}));
}

TEST(IdleWatch, CollectsOnceAfterWorkAndAgainOnlyIfTheProgramHasRun) {
  IdleWatch watch;
  IdleWatch::Sample now;
  // How many intervals pass until the next collection.
  auto wait = [&](int64_t cpu, uint64_t regions) {
    for (int intervals = 1; intervals < 100; intervals++) {
      now = {now.time + IdleWatch::interval, now.cpu + cpu, now.allocated_regions + regions};
      if (!watch.observe(now)) continue;
      watch.after_collection(IdleWatch::interval, false);
      return intervals;
    }
    return 0;
  };
  EXPECT_EQ(wait(IdleWatch::interval / 2, 0), 0);
  EXPECT_EQ(wait(0, 100), 0);
  EXPECT_EQ(wait(0, 0), 2);
  EXPECT_EQ(wait(50'000, 0), 4);
  EXPECT_EQ(wait(50'000, 0), 8);
  EXPECT_EQ(wait(0, 0), 0);
  EXPECT_EQ(wait(50'000, 0), 1);
}

}  // namespace
}  // namespace carafe::heap
