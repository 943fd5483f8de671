#include "runtime/lifetime.h"

#include <gtest/gtest.h>

namespace carafe {
namespace {

struct SlotCounter final : RootVisitor {
  void visit(Ref<Object>& slot) override { count += &slot == wanted ? 1 : 0; }

  const Ref<Object>* wanted = nullptr;
  int count = 0;
};

void collect_with_nothing_reachable() {
  SlotCounter ignored;
  Lifetimes::start_marking({}, ignored);
  Lifetimes::unload_unmarked();
}

int visits_of(const Ref<Object>& slot) {
  SlotCounter counter;
  counter.wanted = &slot;
  Lifetimes::visit_all_roots(counter);
  return counter.count;
}

TEST(Lifetime, SurvivesCollectionsUntilItHoldsSomething) {
  Lifetime& lifetime = Lifetime::create();
  collect_with_nothing_reachable();
  Ref<Object> slot = Ref<Object>::from_bits(1);
  lifetime.adopt_root(slot);
  EXPECT_EQ(visits_of(slot), 1);
  collect_with_nothing_reachable();
  EXPECT_EQ(visits_of(slot), 0);
}

}  // namespace
}  // namespace carafe
