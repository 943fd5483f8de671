#include "execution/jit/crc32.h"

#include <gtest/gtest.h>

#include <vector>

namespace carafe::jit {
namespace {

TEST(Crc32, GivesTheStandardCheckValue) {
  constexpr uint8_t digits[] = {'1', '2', '3', '4', '5', '6', '7', '8', '9'};
  EXPECT_EQ(update_crc32(0, digits), 0xcbf43926);
}

TEST(Crc32, FoldingAgreesWithOneByteAtATime) {
  std::vector<uint8_t> bytes;
  uint32_t expected = 1234;
  for (int length = 1; length < 400; length++) {
    bytes.push_back(static_cast<uint8_t>((length * length * 37) >> 2));
    expected = update_crc32(expected, {&bytes.back(), 1});
    EXPECT_EQ(update_crc32(1234, bytes), expected) << length;
  }
}

}  // namespace
}  // namespace carafe::jit
