#include "machine/extents.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <span>

#include "base/os.h"

namespace carafe {
namespace {

TEST(Extents, NeverOverlapAndMergeIntoTheWholeAgain) {
  constexpr size_t size = 64 * os::page_size;
  auto* start = reinterpret_cast<uint8_t*>(os::reserve(size, os::Access::read_write));
  Extents extents(start, size);
  std::vector<std::span<uint8_t>> pieces;
  auto give_back = [&](size_t index) {
    ASSERT_TRUE(std::ranges::all_of(pieces[index], [](uint8_t byte) { return byte == 1; }));
    extents.give_back(pieces[index].data(), pieces[index].size());
    pieces.erase(pieces.begin() + static_cast<ptrdiff_t>(index));
  };
  for (uint64_t step = 1; step < 4000; step++) {
    uint64_t random = step * step * 0x9e3779b97f4a7c15ULL >> 40;
    size_t wanted = 8 * (1 + (random % 1000));
    if (uint8_t* taken = extents.take(wanted)) {
      ASSERT_TRUE(std::all_of(taken, taken + wanted, [](uint8_t byte) { return byte == 0; }));
      std::ranges::fill(pieces.emplace_back(taken, wanted), 1);
    } else {
      give_back(random % pieces.size());
    }
  }
  while (!pieces.empty()) give_back(pieces.size() / 2);
  EXPECT_EQ(extents.take(size, 8), nullptr);
  EXPECT_EQ(extents.take(size), start);
  os::release(start, size);
}

}  // namespace
}  // namespace carafe
