#include <numeric>
#include <set>

#include "heap/test_heap.h"

namespace carafe::heap {
namespace {

using HeapTest = TestHeap;

TEST_F(HeapTest, MemoryIsZeroWhenItIsUsedAgain) {
  start({.max_size = 4 * mib, .verifies = true});
  for (uint32_t i = 0; i < 400; i++) {
    std::span<int32_t> ints = make_ints(i % 8 == 0 ? 70'000 : i * 31).as<IntArray>()->elements();
    ASSERT_TRUE(ints.empty() || (ints[0] == 0 && std::memcmp(ints.data(), &ints[1], ints.size_bytes() - 4) == 0));
    std::memset(ints.data(), -1, ints.size_bytes());
  }
  EXPECT_GT(collections(Scope::young), 5);
  EXPECT_EQ(collections(Scope::full), 0);
}

TEST_F(HeapTest, AWalkWithTheDeadShowsEveryKindOfRegionAndNothingStale) {
  start({.max_size = 32 * mib, .least_young_size = 10 * mib, .most_young_size = 10 * mib});
  for (int i = 0; i < 300; i++) std::ranges::fill(make_ints(20'000).as<IntArray>()->elements(), 1 << 20);
  root(make_node(1));
  collect(Scope::full);
  root(make_node(2));
  collect(Scope::young);
  roots.clear();
  make_ints(100'000);
  for (int i = 0; i < 4; i++) make_ints(25'000);
  root(make_node(3));
  auto numbers = [&](bool with_dead) {
    std::multiset<uint32_t> seen;
    heap->for_each_object(thread, [&](Ref<Object> object) { seen.insert(number_of(object)); }, with_dead);
    return seen;
  };
  EXPECT_EQ(numbers(true), (std::multiset<uint32_t>{1, 2, 3, 25'000, 25'000, 25'000, 25'000, 100'000}));
  EXPECT_EQ(numbers(false), std::multiset<uint32_t>{3});
}

TEST_F(HeapTest, AnObjectIsPromotedAtTheThreshold) {
  start({.max_size = 8 * mib, .max_tenuring_threshold = 3});
  Ref<Object>& node = root(make_node(7));
  for (int age = 1; age <= 3; age++) {
    collect(Scope::young);
    EXPECT_TRUE(heap->is_young(node));
  }
  collect(Scope::young);
  EXPECT_FALSE(heap->is_young(node));
  EXPECT_EQ(number_of(node), 7);
}

TEST_F(HeapTest, AnAgeThatFillsHalfASurvivorSpaceIsPromotedEarly) {
  start({.max_size = 32 * mib, .least_young_size = 10 * mib, .most_young_size = 10 * mib});
  Ref<Object>& node = root(make_node(7));
  for (int i = 0; i < 600; i++) root(make_ints(254));
  collect(Scope::young);
  EXPECT_TRUE(heap->is_young(node));
  collect(Scope::young);
  EXPECT_FALSE(heap->is_young(node));
}

TEST_F(HeapTest, ALargeObjectIsPretenuredAndNeedsNoBarrierWhileItIsNew) {
  start({.max_size = 8 * mib, .pretenure_size = 1000, .verifies = true});
  Ref<Object>& node = root(make_node(7));
  EXPECT_TRUE(heap->is_young(make_objects(248)));
  Ref<Object>& array = root(make_objects(249));
  EXPECT_FALSE(heap->is_young(array));
  array->slot_at(ObjectArray::offset_of(200)).store(std::exchange(node, nullptr));
  collect(Scope::young);
  EXPECT_EQ(number_of(array.as<ObjectArray>()->get(200)), 7);
  for (int i = 0; i < 10'000; i++) ASSERT_TRUE(make_ints(1000));
}

TEST_F(HeapTest, TheObjectsOfAnImageAreOldLikeAnyOther) {
  start({.max_size = 8 * mib, .verifies = true});
  Class& type = define(ClassKind::instance, 16);
  constexpr uint32_t count = 20'000;
  auto object = [](uint32_t number) { return object_at(first_word_of(Regions::first()) + (2 * Word{number})); };
  for (uint32_t i = 0; i < count; i++) {
    object(i)->header = type.index << header::class_shift;
    object(i)->at<uint32_t>(number_offset) = i;
  }
  ASSERT_TRUE(heap->adopt_image(size_t{16} * count));
  Ref<Object>& last = root(object(count - 1));
  Ref<Object> node = make_node(5);
  store_reference(last, left_offset, node);
  for (Scope scope : {Scope::young, Scope::full}) {
    collect(scope);
    EXPECT_EQ(number_of(last), count - 1);
    EXPECT_EQ(number_of(last->reference_at(left_offset)), 5);
  }
  EXPECT_EQ(heap->usage().total.used, 32);
}

TEST_F(HeapTest, UnderALimitTheHeapTakesOnlyWhatTheProcessHasToSpare) {
  start({.max_size = 64 * mib, .has_memory_limit = true});
  spare = mib;
  for (int i = 0; i < 8; i++) root(make_ints(50'000));
  spare = 0;
  while (Ref<Object> array = make_ints(50'000)) root(array);
  EXPECT_LT(roots.size(), 50) << "of 320 without the limit";
  EXPECT_TRUE(heap->is_held_back());
  EXPECT_TRUE(make_ints(1000)) << "there is room to handle the error";
  spare = 100 * mib;
  EXPECT_TRUE(make_ints(4 * mib));
}

TEST_F(HeapTest, ACardKeepsAYoungObjectAliveFromDeepInAnOldArray) {
  start({.max_size = 8 * mib, .verifies = true});
  Ref<Object>& array = root(make_objects(300'000));
  collect(Scope::full);
  Ref<Object> node = make_node(42);
  store_element(array.as<ObjectArray>(), 250'000, node);
  collect(Scope::young);
  collect(Scope::young);
  EXPECT_EQ(number_of(array.as<ObjectArray>()->get(250'000)), 42);
}

TEST_F(HeapTest, StaticFieldsAreTracedThroughTheMirror) {
  start({.max_size = 8 * mib, .verifies = true});
  Class& mirror_type = define(ClassKind::mirror, 16);
  mirror_type.instance_references = {};
  Class& mirrored = define(ClassKind::instance, 16);
  mirrored.static_references = {.offset = 24, .count = 1};
  Ref<Object>& mirror = root(make(mirror_type, 28));
  mirror.as<MirrorHeader>()->mirrored = &mirrored;
  Ref<Object> node = make_node(5);
  store_reference(mirror, 24, node);
  for (Scope scope : {Scope::young, Scope::full}) {
    collect(scope);
    EXPECT_EQ(number_of(mirror->reference_at(24)), 5);
  }
}

TEST_F(HeapTest, TheRootsOfAClassLastAsLongAsAnInstance) {
  start({.max_size = 8 * mib, .verifies = true});
  Class& unloadable = define(ClassKind::instance, 16);
  unloadable.keeps_classes_alive = true;
  Ref<Object>& instance = root(make(unloadable, 0));
  class_root = make_node(3);
  collect(Scope::full);
  EXPECT_EQ(number_of(class_root), 3);
  instance = nullptr;
  collect(Scope::young);
  heap->for_each_object(thread, [](Ref<Object>) {});
  EXPECT_EQ(number_of(class_root), 3);
  collect(Scope::full);
  EXPECT_FALSE(class_root);
  EXPECT_EQ(heap->usage().total.used, 0);
}

TEST_F(HeapTest, APinnedObjectStaysWhileOthersMove) {
  start({.max_size = 8 * mib, .verifies = true});
  make_ints(20'000);
  Ref<Object>& pinned = root(make_node(1));
  make_ints(1000);
  Ref<Object> child = make_node(2);
  store_reference(pinned, left_offset, child);
  Ref<Object> place = pinned;
  heap->pin(pinned);
  for (Scope scope : {Scope::young, Scope::full, Scope::young}) {
    collect(scope);
    EXPECT_EQ(pinned, place);
    EXPECT_NE(pinned->reference_at(left_offset), child);
    EXPECT_EQ(number_of(pinned->reference_at(left_offset)), 2);
  }
  heap->unpin(pinned);
  collect(Scope::full);
  EXPECT_NE(pinned, place);
}

TEST_F(HeapTest, HashesAreSpreadAndDoNotRepeatWhenAPlaceIsUsedAgain) {
  start({.max_size = 8 * mib});
  std::set<Hash> hashes;
  std::array<int, 32> set_bits{};
  for (int round = 0; round < 40; round++) {
    roots.clear();
    for (int i = 0; i < 100; i++) root(i % 2 == 0 ? make_node(0) : make_padded_node(0));
    if (round >= 20) collect(Scope::full);
    for (Ref<Object> node : roots) hashes.insert(heap->identity_hash(node));
    collect(Scope::young);
  }
  EXPECT_EQ(hashes.size(), 4000);
  for (Hash hash : hashes) {
    for (int bit = 0; bit < 32; bit++) set_bits[bit] += static_cast<int>((hash >> bit) & 1);
  }
  for (int bit = 0; bit < 31; bit++) EXPECT_NEAR(set_bits[bit], 2000, 200);
  EXPECT_EQ(set_bits[31], 0);
}

TEST_F(HeapTest, HashesDoNotRepeatAboveAHashedObjectThatNeverMoves) {
  start({.max_size = 8 * mib});
  Ref<Object>& first = root(make_node(0));
  Hash hash = heap->identity_hash(first);
  std::set<Hash> hashes;
  for (int round = 0; round < 10; round++) {
    roots.resize(1);
    for (int i = 0; i < 100; i++) root(make_node(0));
    collect(Scope::full);
    for (Ref<Object> node : roots) hashes.insert(heap->identity_hash(node));
  }
  EXPECT_EQ(hashes.size(), 1001);
  EXPECT_EQ(heap->identity_hash(first), hash);
}

// The first nodes slide down and grow, until they have used up the gap and the others stay.
TEST_F(HeapTest, HashesDoNotRepeatBelowTheHashedObjectsThatStay) {
  start({.max_size = 8 * mib});
  root(make_ints(400));
  for (int i = 0; i < 1000; i++) root(make_node(0));
  collect(Scope::full);
  roots.pop_front();
  for (size_t i = 0; i < roots.size(); i += 2) heap->identity_hash(roots[i]);
  collect(Scope::full);
  std::set<Hash> hashes;
  for (Ref<Object> node : roots) hashes.insert(heap->identity_hash(node));
  EXPECT_EQ(hashes.size(), 1000);
}

// Each node's sibling waits on the stack while the trace runs down the list.
TEST_F(HeapTest, AGraphDeeperThanTheWorkListSurvives) {
  constexpr uint32_t length = 2 * WorkPool::capacity;
  start({.max_size = 32 * mib, .least_young_size = 10 * mib});
  Ref<Object>& list = root();
  for (uint32_t i = 0; i < length; i++) {
    Ref<Object> node = make_node(0);
    store_reference(node, right_offset, std::exchange(list, node));
    Ref<Object> sibling = make_node(0);
    store_reference(list, left_offset, sibling);
    Ref<Object> leaf = make_node(i);
    store_reference(list->reference_at(left_offset), left_offset, leaf);
  }
  for (Scope scope : {Scope::young, Scope::full}) {
    collect(scope);
    uint32_t expected = length;
    for (Ref<Object> node = list; node; node = node->reference_at(right_offset)) {
      ASSERT_EQ(number_of(node->reference_at(left_offset)->reference_at(left_offset)), --expected);
    }
    EXPECT_EQ(expected, 0);
  }
}

class FillingTest : public TestHeap, public testing::WithParamInterface<uint32_t> {};

TEST_P(FillingTest, MostOfTheHeapHoldsLiveDataAndAFailureIsRecoverable) {
  start({.max_size = 16 * mib});
  while (Ref<Object> array = make_ints(GetParam() / 4)) root(array);
  EXPECT_GT(roots.size() * GetParam(), 14 * mib);
  EXPECT_TRUE(make_ints(1000)) << "there is room to handle the error";
  roots.clear();
  EXPECT_TRUE(make_ints(3 * mib));
}

INSTANTIATE_TEST_SUITE_P(Sizes, FillingTest, testing::Values(1000, humongous_size, region_size, mib));

TEST_F(HeapTest, AFullCollectionGivesMemoryBack) {
  start({.max_size = 256 * mib});
  for (int i = 0; i < 100; i++) root(make_ints(mib / 4));
  EXPECT_GT(heap->usage().total.committed, 100 * mib);
  roots.clear();
  collect(Scope::full);
  EXPECT_EQ(heap->usage().total.used, 0);
  EXPECT_LT(heap->usage().total.committed, 50 * mib);
  EXPECT_GT(heap->peak_usage()[Pool::old].used, 100 * mib);
}

TEST_F(HeapTest, StressLeavesGeneratedCodeNoBuffer) {
  start({.max_size = 8 * mib, .stress_interval = 3});
  for (int i = 0; i < 60; i++) {
    make_node(0);
    ASSERT_EQ(thread.allocation.top, thread.allocation.end);
  }
  EXPECT_EQ(collections(Scope::young), 19);
  EXPECT_EQ(collections(Scope::full), 1);
}

TEST_F(HeapTest, VerificationFindsAMissingBarrier) {
  start({.max_size = 8 * mib, .verifies = true});
  Ref<Object>& old = root(make_node(0));
  collect(Scope::full);
  old->slot_at(left_offset).store(make_node(0));
  EXPECT_DEATH(collect(Scope::young), "its card is clean");
}

TEST_F(HeapTest, VerificationFindsAStaleReference) {
  start({.max_size = 8 * mib, .verifies = true});
  Ref<Object> stale = make_node(0);
  collect(Scope::young);
  make_node(0);
  root(stale);
  EXPECT_DEATH(collect(Scope::young), "is not an object");
}

TEST(MoveElements, AgreesWithMemmoveForEveryOverlap) {
  for (size_t size = 0; size <= 100; size += 2) {
    for (size_t to = 0; to <= 80; to += 2) {
      std::array<char, 200> moved;
      std::iota(moved.begin(), moved.end(), 0);
      auto expected = moved;
      std::memmove(&expected[to], &expected[40], size);
      move_elements(&moved[to], &moved[40], size, 2);
      ASSERT_EQ(moved, expected) << size << " bytes to " << to;
    }
  }
}

}  // namespace
}  // namespace carafe::heap
