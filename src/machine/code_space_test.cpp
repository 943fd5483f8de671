#include "machine/code_space.h"

#include <gtest/gtest.h>

namespace carafe {
namespace {

class CodeSpace : public testing::Test {
 protected:
  static constexpr size_t capacity = 64 * kib;
  static void SetUpTestSuite() { code_space::reserve(capacity); }
};

TEST_F(CodeSpace, FindsTheBlobOfEachAddress) {
  const uint8_t bytes[2 * code_space::code_alignment]{};
  const CodeBlob& first = code_space::install(CodeKind::stub, "first", bytes);
  const CodeBlob& second = code_space::install(CodeKind::adapter, "second", bytes);
  EXPECT_EQ(code_space::find(first.start), &first);
  EXPECT_EQ(code_space::find(first.start + first.size), &first) << "the return address of a final call";
  EXPECT_EQ(code_space::find(second.start), &second);
  EXPECT_EQ(code_space::find(second.start + mib), nullptr);
  EXPECT_EQ(code_space::find(bytes), nullptr);
  EXPECT_EQ(code_space::find(code_space::allocate_data(8)), nullptr);
}

TEST_F(CodeSpace, KeepsRoomForStubsWhenMethodsHaveNone) {
  static CodeBlob fitting{.kind = CodeKind::compiled};
  static CodeBlob too_many{.kind = CodeKind::compiled};
  static CodeBlob adapter{.kind = CodeKind::adapter};
  EXPECT_TRUE(code_space::allocate_code(fitting, capacity - kib));
  EXPECT_FALSE(code_space::allocate_code(too_many, 2 * kib));
  EXPECT_TRUE(code_space::allocate_code(adapter, 2 * kib));
  code_space::free_code(fitting);
  EXPECT_EQ(code_space::find(fitting.start), nullptr);
  EXPECT_TRUE(code_space::allocate_code(too_many, 2 * kib));
  EXPECT_EQ(code_space::find(fitting.start), &too_many);
}

}  // namespace
}  // namespace carafe
