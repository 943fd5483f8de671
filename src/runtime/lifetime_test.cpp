#include "runtime/lifetime.h"

#include <gtest/gtest.h>

#include <array>
#include <string>

#include "runtime/engine.h"

namespace carafe {
namespace {

struct IdleEngine final : Engine {
  void link(Method&) override {}
  Result<Value> call(Thread&, Method&, std::span<const Value>) override { return Thrown{}; }
  void walk_frames(Thread&, FrameVisitor) override {}
  Ref<Object> reference_local(Thread&, size_t, uint16_t) override { return nullptr; }
  void visit_frame_roots(Thread&, RootVisitor&) override {}
};

struct SlotCounter final : RootVisitor {
  void visit(Ref<Object>& slot) override { count += &slot == wanted ? 1 : 0; }

  const Ref<Object>* wanted = nullptr;
  int count = 0;
};

void collect_with_nothing_reachable() {
  IdleEngine idle;
  Engine* before = std::exchange(engine, &idle);
  SlotCounter ignored;
  Lifetimes::start_marking({}, ignored);
  Lifetimes::unload_unmarked();
  engine = before;
}

TEST(Lifetime, IsFreedOnceItIsNoLongerPinned) {
  const size_t bytes_before = Lifetimes::unloadable_bytes();
  Lifetime& lifetime = Lifetime::create();
  std::string endings;
  lifetime.when_unloaded([&] { endings += "older "; });
  lifetime.when_unloaded([&] { endings += "newer "; });
  {
    PinnedLifetime pinned(lifetime);
    collect_with_nothing_reachable();
  }
  EXPECT_EQ(endings, "");
  EXPECT_GT(Lifetimes::unloadable_bytes(), bytes_before);
  collect_with_nothing_reachable();
  EXPECT_EQ(endings, "newer older ");
  EXPECT_EQ(Lifetimes::unloadable_bytes(), bytes_before);
}

TEST(Lifetime, JointRootsAreMarkedOnlyWithAllTheirOwners) {
  Lifetime* const owners[] = {&Lifetime::create(), &Lifetime::create()};
  Ref<Object> slot = Ref<Object>::from_bits(1);
  Ref<Object>* const slots[] = {&slot};
  const JointRoots roots{owners, slots};
  Lifetimes::add_joint_roots(roots);
  SlotCounter counter;
  counter.wanted = &slot;
  Lifetimes::start_marking({}, counter);
  Lifetimes::mark(*owners[1], counter);
  EXPECT_EQ(counter.count, 0);
  Lifetimes::mark(*owners[0], counter);
  EXPECT_EQ(counter.count, 1);
  Lifetimes::visit_all_roots(counter);
  EXPECT_EQ(counter.count, 2);
  Lifetimes::drop_joint_roots(std::array{&roots});
  Lifetimes::visit_all_roots(counter);
  EXPECT_EQ(counter.count, 2);
  collect_with_nothing_reachable();
}

}  // namespace
}  // namespace carafe
