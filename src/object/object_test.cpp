#include "object/object.h"

#include <gtest/gtest.h>

#include <cmath>

#include "object/handles.h"
#include "object/value.h"

namespace carafe {
namespace {

class ObjectTest : public testing::Test {
 protected:
  static void SetUpTestSuite() { ASSERT_TRUE(reserve_address_space(narrow_reach - null_guard_size)); }
};

TEST_F(ObjectTest, AReferenceReachesTheWholeHeapInThirtyTwoBits) {
  char* last = heap_base + narrow_reach - object_alignment;
  EXPECT_EQ(Ref<>::at(last).bits(), UINT32_MAX);
  EXPECT_EQ(Ref<>::at(last).address(), last);
  EXPECT_FALSE(Ref<>::at(heap_base));
}

TEST_F(ObjectTest, TheHeaderLeadsToTheClassAndTheSize) {
  static Class longs{.kind = ClassKind::primitive_array, .element_shift = 3};
  ASSERT_TRUE(register_class(longs));
  auto array = Ref<Array>::at(heap_base + null_guard_size);
  array->header = (longs.index << header::class_shift) | header::locked | header::age_mask;
  array->stored_length = Array::max_length;
  EXPECT_EQ(&array->type(), &longs);
  EXPECT_EQ(array->data_size(), 8 + (8 * size_t{Array::max_length}));
}

TEST_F(ObjectTest, AHandleSeesWhatTheCollectorWritesToItsRoot) {
  ThreadContext thread;
  {
    Rooted<Object> outer{thread, Ref<>::from_bits(1)};
    Rooted<Object> inner{thread, Ref<>::from_bits(2)};
    Handle<Object> handle = outer;
    thread.newest_root->previous->value = Ref<>::from_bits(3);
    EXPECT_EQ(handle.get().bits(), 3U);
    EXPECT_EQ(inner.get().bits(), 2U);
  }
  EXPECT_EQ(thread.newest_root, nullptr);
}

TEST(Value, KeepsTheBitsOfEveryType) {
  EXPECT_EQ(Value(int8_t{-1}).as<int32_t>(), -1);
  EXPECT_EQ(Value(uint16_t{0xffff}).as<int32_t>(), 0xffff);
  EXPECT_EQ(Value(INT64_MIN).as<int64_t>(), INT64_MIN);
  EXPECT_TRUE(std::signbit(Value(-0.0F).as<float>()));
  EXPECT_EQ(Value(1.0).as<uint64_t>(), 0x3ff0000000000000U);
}

}  // namespace
}  // namespace carafe
