// Switches, as comparisons and jump tables.
#include "compiler/x86_64/selector.h"

namespace carafe::x86_64 {
namespace {

// Consecutive keys of a switch that have one successor.
struct KeyRange {
  int32_t low;
  int32_t high;
  uint32_t successor;
  float share;  // Of the switch's runs; zero if unknown.
};

std::span<KeyRange> key_ranges(Arena& arena, const Block& block) {
  const compiler::SwitchCases cases = block.last()->cases;
  const std::span<float> sharers = arena.make_array<float>(block.successors.size());
  const std::span<KeyRange> ranges = arena.make_array<KeyRange>(cases.count);
  size_t count = 0;
  for (const auto [key, successor] : cases) {
    if (successor == 0) continue;
    if (count > 0 && ranges[count - 1].successor == successor && ranges[count - 1].high == key - 1) {
      ranges[count - 1].high = key;
    } else {
      ranges[count++] = {.low = key, .high = key, .successor = successor};
      sharers[successor]++;
    }
  }
  for (KeyRange& range : ranges.first(count)) {
    range.share = block.successors[range.successor]->switch_share / sharers[range.successor];
  }
  return ranges.first(count);
}

// A switch is a binary search that ends in a few comparisons, or in a table where there are many dense keys. A few
// conditional jumps are predicted better than an indirect one.
class SwitchEmitter {
 public:
  static constexpr size_t fewest_in_table = 9;

  // Only a table needs the second register.
  SwitchEmitter(CodeEmitter& code, const Block& block, Register key, Register index, Register table)
      : code_(code), block_(block), key_(key), index_(index), table_(table) {}

  // Keys that are more likely than all the rest together are tested first.
  void emit_all(std::span<KeyRange> ranges) {
    for (float left = 1; ranges.size() > most_in_sequence;) {
      const auto likeliest = std::ranges::max_element(ranges, {}, &KeyRange::share);
      if (likeliest->share < left / 2 || likeliest->share < least_tested_share) break;
      left -= likeliest->share;
      test(*likeliest);
      std::shift_left(likeliest, ranges.end(), 1);
      ranges = ranges.first(ranges.size() - 1);
    }
    emit(ranges, true);
  }

 private:
  static constexpr size_t most_in_sequence = 5;
  static constexpr size_t most_entries_per_range = 8;
  static constexpr float least_tested_share = 0.1F;

  void test(const KeyRange& range) { code_.jump_if(compare_with(range.low, range.high), target(range.successor)); }

  void emit(std::span<KeyRange> ranges, bool is_last) {
    if (ranges.size() <= most_in_sequence) {
      std::ranges::sort(ranges, {}, [](const KeyRange& range) { return std::pair(-range.share, range.low); });
      for (const KeyRange& range : ranges) test(range);
      return is_last ? code_.go_to(target(0)) : code_.jmp(target(0));
    }
    const auto keys = static_cast<size_t>(int64_t{ranges.back().high} - ranges.front().low + 1);
    if (ranges.size() >= fewest_in_table && keys <= ranges.size() * most_entries_per_range) return emit_table(ranges);
    const size_t middle = ranges.size() / 2;
    Label upper;
    code_.cmp(dword, key_, ranges[middle].low);
    code_.jump_if(Condition::greater_equal, upper);
    emit(ranges.first(middle), false);
    code_.bind(upper);
    emit(ranges.subspan(middle), is_last);
  }

  Label& target(uint32_t successor) { return code_.label_of(block_.successors[successor]); }

  // Gives the condition under which the key is in the range. Unless that has one key, leaves the index into it.
  Condition compare_with(uint32_t low, uint32_t high) {
    if (low == high) {
      code_.cmp(dword, key_, static_cast<int32_t>(low));
      return Condition::equal;
    }
    code_.lea(dword, index_, Address{key_, static_cast<int32_t>(-low)});
    code_.cmp(dword, index_, static_cast<int32_t>(high - low));
    return Condition::below_equal;
  }

  void emit_table(std::span<const KeyRange> ranges) {
    Label& start = code_.new_label();
    code_.out_of_line([*this, ranges, &start]() mutable {
      code_.align_when_shrunk(4);
      code_.bind(start);
      int64_t key = ranges.front().low;
      for (const KeyRange& range : ranges) {
        for (; key <= range.high; key++) code_.distance(target(key < range.low ? 0 : range.successor), start);
      }
    });
    code_.jump_if(negate(compare_with(ranges.front().low, ranges.back().high)), target(0));
    code_.lea(qword, table_, Address{start});
    code_.movsx(qword, dword, index_, Address{table_, index_, 2});
    code_.add(qword, index_, table_);
    code_.jmp(index_);
  }

  CodeEmitter& code_;
  const Block& block_;
  Register key_;
  Register index_;
  Register table_;
};

}  // namespace

void Selector::select_switch(const Node& node) {
  const std::span<KeyRange> ranges = key_ranges(arena_, block_->ir);
  const Use key = in_register(node.input(0));
  const Use index = temporary();
  const Use table = ranges.size() >= SwitchEmitter::fewest_in_table ? temporary() : index;
  emit([=, &block = block_->ir](CodeEmitter& code) {
    SwitchEmitter{code, block, key.reg(), index.reg(), table.reg()}.emit_all(ranges);
  });
}

}  // namespace carafe::x86_64
