#include "compiler/backend/parallel_move.h"

#include <gtest/gtest.h>

namespace carafe::compiler {
namespace {

constexpr int place_count = 5;
constexpr Place scratch = place_count;

// Only the first three registers can be exchanged.
struct Registers {
  void move(const Transfer& transfer) { contents[transfer.to.place] = contents[transfer.from.place]; }
  bool exchange(const Storage& left, const Storage& right) {
    if (left.place > 2 || right.place > 2) return false;
    std::swap(contents[left.place], contents[right.place]);
    return true;
  }

  int contents[place_count + 1] = {0, 1, 2, 3, 4, -1};
};

TEST(ParallelMove, MakesEveryAssignmentOfFivePlaces) {
  for (int assignment = 0; assignment < 5 * 5 * 5 * 5 * 5; assignment++) {
    std::vector<Transfer> transfers;
    for (int to = 0, rest = assignment; to < place_count; to++, rest /= place_count) {
      transfers.push_back(
          {.to = {.place = static_cast<Place>(to)}, .from = {.place = static_cast<Place>(rest % place_count)}});
    }
    const std::vector<Transfer> wanted = transfers;
    Registers registers;
    move_in_parallel(transfers, {.place = scratch}, registers);
    for (const Transfer& transfer : wanted) {
      ASSERT_EQ(registers.contents[transfer.to.place], transfer.from.place) << "assignment " << assignment;
    }
  }
}

}  // namespace
}  // namespace carafe::compiler
