#include "base/arena.h"

#include <gtest/gtest.h>

#include "base/bit_set.h"

namespace carafe {
namespace {

TEST(Arena, GivesZeroedAlignedMemoryThatDoesNotOverlap) {
  Arena arena;
  std::vector<std::span<uint8_t>> blocks;
  for (size_t size : {1, 7, 8, 100, 3000, 5, 200'000, 9}) {
    std::span<uint8_t> block = arena.make_array<uint8_t>(size);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(block.data()) % 8, 0U);
    EXPECT_EQ(std::count(block.begin(), block.end(), 0), std::ssize(block));
    std::fill(block.begin(), block.end(), blocks.size() + 1);
    blocks.push_back(block);
  }
  for (size_t i = 0; i < blocks.size(); i++) {
    EXPECT_EQ(std::count(blocks[i].begin(), blocks[i].end(), i + 1), std::ssize(blocks[i]));
  }
}

TEST(Arena, StaysSmallForLittleData) {
  Arena arena;
  EXPECT_STREQ(arena.copy_text("java/lang/Object").data(), "java/lang/Object");
  EXPECT_LE(arena.reserved_bytes(), 2 * kib);
}

TEST(BitSet, UnionSaysWhetherItGrew) {
  Arena arena;
  BitSet first(arena, 130);
  BitSet second(arena, 130);
  first.add(0);
  second.add(64);
  second.add(129);
  EXPECT_TRUE(first.add_all(second));
  EXPECT_FALSE(first.add_all(second));
  first.remove(64);
  std::vector<size_t> members;
  first.for_each([&](size_t index) { members.push_back(index); });
  EXPECT_EQ(members, (std::vector<size_t>{0, 129}));
}

}  // namespace
}  // namespace carafe
