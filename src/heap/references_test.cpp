#include "heap/test_heap.h"

namespace carafe::heap {
namespace {

using enum ReferenceStrength;

class ReferencesTest : public TestHeap, public testing::WithParamInterface<Scope> {
 protected:
  void SetUp() override {
    TestHeap::SetUp();
    start({.max_size = 8 * mib, .verifies = true});
  }

  static Ref<Object> referent_of(Ref<Object> reference) { return reference->reference_at(layout.referent); }

  std::vector<Ref<Object>> take_pending() {
    std::vector<Ref<Object>> taken;
    for (Ref<Object> next = std::exchange(heap->pending_references(), nullptr); next;) {
      taken.push_back(next);
      next = next->reference_at(layout.discovered);
      store_reference(taken.back(), layout.discovered, nullptr);
    }
    return taken;
  }
};

TEST_P(ReferencesTest, AWeakReferenceFollowsItsReferentUntilThatDies) {
  Ref<Object>& referent = root(make_node(1));
  Ref<Object>& reference = root(make_reference(weak, referent));
  weak_roots.push_back(referent);
  collect(GetParam());
  EXPECT_EQ(referent_of(reference), referent);
  EXPECT_EQ(weak_roots[0], referent);
  EXPECT_TRUE(take_pending().empty());

  referent = nullptr;
  collect(GetParam());
  EXPECT_FALSE(referent_of(reference));
  EXPECT_FALSE(weak_roots[0]);
  EXPECT_EQ(take_pending(), std::vector{reference});
}

TEST_P(ReferencesTest, AnUnreachableReferenceNeverBecomesPending) {
  make_reference(weak, root(make_node(1)));
  roots.clear();
  collect(GetParam());
  EXPECT_TRUE(take_pending().empty());
}

TEST_P(ReferencesTest, FinalizationComesAfterWeakAndBeforePhantom) {
  Ref<Object>& referent = root(make_node(9));
  Ref<Object>& weak_one = root(make_reference(weak, referent));
  Ref<Object>& final_one = root(make_reference(final, referent));
  Ref<Object>& phantom_one = root(make_reference(phantom, referent));
  referent = nullptr;
  collect(GetParam());
  EXPECT_EQ(take_pending(), (std::vector{final_one, weak_one}));
  EXPECT_FALSE(referent_of(weak_one));

  collect(GetParam());
  EXPECT_TRUE(take_pending().empty()) << "the finalizer has not run yet";
  EXPECT_EQ(number_of(referent_of(final_one)), 9);
  EXPECT_EQ(referent_of(phantom_one), referent_of(final_one));

  store_reference(final_one, layout.referent, nullptr);
  collect(GetParam());
  EXPECT_EQ(take_pending(), std::vector{phantom_one});
  EXPECT_FALSE(referent_of(phantom_one));
}

TEST_P(ReferencesTest, ASoftReferenceLastsUntilMemoryRunsOut) {
  Ref<Object>& referent = root(make_ints(mib));
  Ref<Object>& reference = root(make_reference(soft, referent));
  referent = nullptr;
  collect(GetParam());
  EXPECT_TRUE(referent_of(reference));
  EXPECT_TRUE(make_ints(mib));
  EXPECT_FALSE(referent_of(reference));
}

TEST_P(ReferencesTest, ASoftReferenceGoesEvenForARequestThatCanNeverFit) {
  Ref<Object>& referent = root(make_node(1));
  Ref<Object>& reference = root(make_reference(soft, referent));
  referent = nullptr;
  collect(GetParam());
  EXPECT_FALSE(make_ints(4 * mib));
  EXPECT_FALSE(referent_of(reference));
}

TEST_P(ReferencesTest, OnlyAFullCollectionClearsASoftReferenceThatIsLongUnused) {
  Ref<Object>& referent = root(make_node(1));
  Ref<Object>& reference = root(make_reference(soft, referent));
  reference->at<int64_t>(layout.timestamp) = clock - 9000;
  referent = nullptr;
  collect(GetParam());
  EXPECT_EQ(!referent_of(reference), GetParam() == Scope::full);
}

INSTANTIATE_TEST_SUITE_P(Scopes, ReferencesTest, testing::Values(Scope::young, Scope::full));

}  // namespace
}  // namespace carafe::heap
