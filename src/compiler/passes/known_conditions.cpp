#include "compiler/passes/known_conditions.h"

namespace carafe::compiler {
namespace {

// These bound the time that one question takes.
constexpr int facts_per_node = 8;
constexpr int search_depth = 2;

bool proves_class(Condition condition) {
  return condition == Condition::subtype || condition == Condition::instance || condition == Condition::castable ||
         condition == Condition::exact;
}

}  // namespace

template <typename Visit>
void KnownConditions::for_each_fact(const Node* node, Visit visit) {
  if (node->is_constant()) return;
  Fact*& newest = facts_[node->id];
  while (newest && !newest->block->dominates(*block_)) newest = newest->older;
  int left = facts_per_node;
  for (const Fact* fact = newest; fact && left-- > 0; fact = fact->older) visit(fact->condition, fact->other);
}

void KnownConditions::add(Node* node, Condition condition, Node* other) {
  if (node->is_constant()) return;
  Fact*& newest = facts_[node->id];
  while (newest && !newest->block->dominates(*block_)) newest = newest->older;
  newest = graph_.arena.make<Fact>(Fact{condition, other, block_, newest});
}

void KnownConditions::assume(Test test) {
  add(test.a, test.condition, test.b);
  if (!tests_class(test.condition)) add(test.b, mirrored(test.condition), test.a);
}

std::optional<bool> KnownConditions::find(const Test& test) {
  std::optional<bool> holds;
  for_each_fact(test.a, [&](Condition condition, Node* other) {
    if (other != test.b) return;
    if (condition == test.condition) holds = true;
    if (condition == (!test).condition) holds = false;
  });
  return holds;
}

std::optional<bool> KnownConditions::decide_reference(Test& test) {
  bool is_non_null = test.a->type.is_non_null;
  for_each_fact(test.a, [&](Condition condition, Node* other) {
    is_non_null |= (condition == Condition::not_equal && other->is_null()) ||
                   (proves_class(condition) && condition != Condition::castable);
  });
  std::optional<bool> holds;
  auto try_type = [&](ClassId bound, bool is_exact) {
    if (holds || !tests_class(test.condition)) return;
    holds = decide_by_class(graph_, test, Type::instance(bound, is_non_null, is_exact));
  };
  if (is_non_null) try_type(test.a->type.bound, test.a->type.is_exact);
  for_each_fact(test.a, [&](Condition condition, Node* other) {
    if (proves_class(condition) && other->op == Op::class_pointer)
      try_type(other->class_id, condition == Condition::exact);
  });
  if (!holds && is_non_null && test.b->is_null()) return test.condition == Condition::not_equal;
  return holds ? holds : find(test);
}

Type KnownConditions::range_of(Node* node, int depth) {
  int64_t low = node->type.low;
  int64_t high = node->type.high;
  if (depth == 0) return node->type;
  if (node->op == Op::add && node->input(1)->is_number()) {
    Type base = range_of(node->input(0), depth - 1);
    int64_t step = node->input(1)->bits;
    if (fits<int32_t>(base.low + step) && fits<int32_t>(base.high + step)) {
      low = std::max(low, base.low + step);
      high = std::min(high, base.high + step);
    }
  } else if (node->op == Op::bit_and) {
    for (Node* input : node->inputs) {
      if (range_of(input, input->op == Op::bit_and ? depth - 1 : depth).low >= 0) low = std::max<int64_t>(low, 0);
    }
  }
  for_each_fact(node, [&](Condition condition, Node* other) {
    if (condition == Condition::not_equal) {
      if (other->is_number(low)) low++;
      return;
    }
    Type bound = range_of(other, depth - 1);
    if (condition == Condition::below && bound.low >= 0) {
      low = std::max<int64_t>(low, 0);
      condition = Condition::less;
    }
    if (condition == Condition::less) high = std::min(high, int64_t{bound.high} - 1);
    if (condition == Condition::greater) low = std::max(low, int64_t{bound.low} + 1);
    if (condition == Condition::less_equal || condition == Condition::equal) high = std::min<int64_t>(high, bound.high);
    if (condition == Condition::greater_equal || condition == Condition::equal) low = std::max<int64_t>(low, bound.low);
  });
  // Facts that contradict each other mean that this code never runs.
  return low <= high ? Type::range(static_cast<int32_t>(low), static_cast<int32_t>(high)) : node->type;
}

// The number that the node adds to its first input, if the sum cannot wrap.
std::optional<int32_t> KnownConditions::exact_increment(Node* node) {
  if (node->op != Op::add || !node->input(1)->is_number()) return std::nullopt;
  Type base = range_of(node->input(0), search_depth);
  int64_t step = node->input(1)->bits;
  return fits<int32_t>(base.low + step) && fits<int32_t>(base.high + step) ? std::optional<int32_t>(step)
                                                                           : std::nullopt;
}

// Whether a + gap <= b, in the integers.
bool KnownConditions::is_at_most(Node* a, Node* b, int64_t gap, int depth) {
  if (a == b) return gap <= 0;
  if (std::optional<int32_t> step = exact_increment(a)) {
    if (is_at_most(a->input(0), b, gap + *step, std::max(depth - 1, 0))) return true;
  }
  if (depth == 0) return false;
  if (a->op == Op::bit_and) {
    for (Node* mask : a->inputs) {
      if (is_at_most(mask, b, gap, depth - 1) && range_of(mask, search_depth).low >= 0) return true;
    }
  }
  bool is_proved = false;
  for_each_fact(a, [&](Condition condition, Node* other) {
    bool is_less = condition == Condition::less || (condition == Condition::below && other->type.low >= 0);
    if (is_proved || (!is_less && condition != Condition::less_equal && condition != Condition::equal)) return;
    is_proved = is_at_most(other, b, gap - (is_less ? 1 : 0), depth - 1);
  });
  return is_proved;
}

std::optional<bool> KnownConditions::decide_integers(const Test& test) {
  bool is_bounds_check = test.condition == Condition::below;
  Type a = range_of(test.a, is_bounds_check ? search_depth + 1 : 1);
  if (std::optional<bool> holds = decide_by_ranges(test.condition, a, range_of(test.b, 1))) return holds;
  if ((is_bounds_check && a.low >= 0) || test.condition == Condition::less) {
    if (is_at_most(test.a, test.b, 1, search_depth)) return true;
  }
  if (test.condition == Condition::greater_equal && is_at_most(test.a, test.b, 1, 1)) return false;
  return std::nullopt;
}

std::optional<bool> KnownConditions::decide(Test& test) {
  if (std::optional<bool> holds = compiler::decide(graph_, test)) return holds;
  if (test.a->kind() == Kind::ref) return decide_reference(test);
  if (std::optional<bool> holds = find(test)) return holds;
  return test.a->kind() == Kind::i32 ? decide_integers(test) : std::nullopt;
}

}  // namespace carafe::compiler
