#include "runtime/native_handles.h"

#include <gtest/gtest.h>

#include <numeric>

namespace carafe {
namespace {

using Numbers = std::vector<uintptr_t>;

// No object is ever looked into, so any number serves as a reference.
Ref<Object> object(uintptr_t number) { return Ref<Object>::from_bits(number); }

struct Mover final : RootVisitor {
  void visit(Ref<Object>& slot) override {
    seen.push_back(slot.bits());
    slot = object(slot.bits() + distance);
  }
  uintptr_t distance = 0;
  Numbers seen;
};

class NativeHandles : public testing::Test {
 protected:
  NativeHandles() { create_local_handles(thread); }
  ~NativeHandles() override { destroy_local_handles(thread); }

  jobject local(uintptr_t number) { return make_local_handle(thread, object(number)); }
  Numbers local_roots(uintptr_t distance = 0) {
    Mover mover;
    mover.distance = distance;
    visit_local_handles(thread, mover);
    return mover.seen;
  }

  Thread thread;
};

TEST_F(NativeHandles, NullTakesNoSlot) {
  EXPECT_EQ(local(0), nullptr);
  EXPECT_EQ(make_global_handle(nullptr), nullptr);
  EXPECT_EQ(make_weak_handle(nullptr), nullptr);
}

TEST_F(NativeHandles, FollowTheirObjectsAcrossChunks) {
  Numbers numbers(2000);
  std::iota(numbers.begin(), numbers.end(), 1);
  std::vector<jobject> handles;
  for (uintptr_t number : numbers) handles.push_back(local(number));
  EXPECT_EQ(local_roots(5), numbers);
  for (uintptr_t number : numbers) ASSERT_EQ(resolve_handle(handles[number - 1]).bits(), number + 5);
}

TEST_F(NativeHandles, ALoopThatDeletesStaysFlat) {
  Ref<Object>* start = thread.local_handles.top;
  for (int i = 0; i < 10000; i++) {
    jobject first = local(1);
    jobject second = local(2);
    delete_local_handle(thread, first);
    delete_local_handle(thread, second);
  }
  EXPECT_EQ(thread.local_handles.top - start, 2);
  EXPECT_EQ(local_roots(), Numbers{});
}

TEST_F(NativeHandles, DeletingTwiceFreesOneSlot) {
  jobject handle = local(1);
  delete_local_handle(thread, handle);
  delete_local_handle(thread, handle);
  EXPECT_NE(local(2), local(3));
}

TEST_F(NativeHandles, AnArgumentIsNotDeleted) {
  Ref<Object> argument = object(7);
  delete_local_handle(thread, reinterpret_cast<jobject>(&argument));
  local(1);
  EXPECT_EQ(argument.bits(), 7);
}

TEST_F(NativeHandles, FramesNestWhereverTheyStart) {
  for (uintptr_t number = 1; number < 600; number++) {
    jobject outer = local(number);
    push_local_frame(thread);
    local(1000);
    push_local_frame(thread);
    delete_local_handle(thread, outer);
    local(1001);
    ASSERT_EQ(local_roots(), (Numbers{1000, 1001}));
    pop_local_frame(thread);
    ASSERT_EQ(local_roots(), Numbers{1000});
    pop_local_frame(thread);
    ASSERT_EQ(local_roots(), Numbers{});
  }
}

TEST_F(NativeHandles, ANativeMethodCannotPopItsCallersFrame) {
  push_local_frame(thread);
  local(1);
  LocalHandles saved = thread.local_handles;
  thread.local_handles = {.top = saved.top, .base = saved.top};
  local(2);
  pop_local_frame(thread);
  EXPECT_EQ(local_roots(), (Numbers{1, 2}));
  thread.local_handles = saved;
  EXPECT_EQ(local_roots(), Numbers{1});
}

TEST_F(NativeHandles, KindsAreToldApart) {
  jobject global = make_global_handle(object(1));
  jobject weak = make_weak_handle(object(2));
  EXPECT_EQ(kind_of_handle(thread, local(3)), JNILocalRefType);
  EXPECT_EQ(kind_of_handle(thread, global), JNIGlobalRefType);
  EXPECT_EQ(kind_of_handle(thread, weak), JNIWeakGlobalRefType);
  EXPECT_EQ(kind_of_handle(thread, nullptr), JNIInvalidRefType);

  Mover strong;
  visit_global_handles(strong);
  EXPECT_EQ(strong.seen, Numbers{1});
  delete_global_handle(global);
  delete_weak_handle(weak);
  EXPECT_EQ(kind_of_handle(thread, global), JNIInvalidRefType);
}

}  // namespace
}  // namespace carafe
