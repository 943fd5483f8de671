// Checks the first and the last index of a counted loop before it starts, in place of each index in turn. If that
// fails, the interpreter runs the loop up to the exception, and the next compilation leaves its checks alone.
//
//   for (i = start; i < n; i++) a[i + k]    -->    guard(start >= n || (start + k >= 0 && n - 1 + k < a.length))
//
// The same goes for the checks of a memory segment, whose offsets are longs and must be aligned.
//
// An inner loop that cannot have more than LoopStripMiningIter rounds also loses its poll.

#include "base/flags.h"
#include "compiler/passes/loops.h"
#include "compiler/passes/passes.h"

namespace carafe::compiler {
namespace {

// A variable that moves in step with the counter is the counter plus an invariant, which its checks can then follow.
void express_by_counter(Graph& graph, const Loop& loop, const Counter& counter) {
  Preheader emit(graph, loop);
  std::erase_if(loop.header->phis, [&](Node* phi) {
    if (phi == counter.phi || phi->kind() != Kind::i32 || loop.step(*phi) != counter.step) return false;
    phi->inputs[1] = emit(Op::subtract, loop.initial(*phi), loop.initial(*counter.phi));
    phi->inputs[0] = counter.phi;
    phi->op = Op::add;
    loop.header->nodes.insert(loop.header->nodes.begin(), phi);
    return true;
  });
}

// The guard's test with the index on the left, if it compares one that is linear in the counter with an invariant.
std::optional<Test> predicable_test(const Loop& loop, const Counter& counter, const Node& node) {
  if (node.op != Op::guard || !tests_order(node.condition) || node.input(0)->kind() != Kind::i32) return std::nullopt;
  Test test = Test::of(node);
  if (loop.is_invariant(test.a)) test = {mirrored(test.condition), test.b, test.a};
  const bool is_predicable =
      test.condition <= Condition::below && loop.is_invariant(test.b) && counter.is_line_of(loop, test.a);
  return is_predicable ? std::optional(test) : std::nullopt;
}

// The bits that the test requires to be zero, if they are the lowest.
std::optional<int64_t> alignment_mask(const Test& test) {
  if (test.condition != Condition::equal || !test.b->is_number(0) || test.a->op != Op::bit_and) return std::nullopt;
  const Node& mask = *test.a->input(1);
  if (!mask.is_number() || !std::has_single_bit(static_cast<uint64_t>(mask.bits) + 1)) return std::nullopt;
  return mask.bits;
}

// The same for i64s. There a test of alignment will do too, if the steps keep that.
std::optional<Test> predicable_long_test(const Loop& loop, const Counter& counter, const Node& node) {
  if (node.op != Op::guard || tests_class(node.condition) || node.input(0)->kind() != Kind::i64) return std::nullopt;
  Test test = Test::of(node);
  if (loop.is_invariant(test.a)) test = {mirrored(test.condition), test.b, test.a};
  const std::optional<int64_t> mask = alignment_mask(test);
  if (!loop.is_invariant(test.b) || (!mask && !tests_order(test.condition))) return std::nullopt;
  const std::optional<int64_t> slope = counter.slope_of(loop, mask ? test.a->input(0) : test.a, [](Node*) {});
  return slope && (*slope * counter.step & mask.value_or(0)) == 0 ? std::optional(test) : std::nullopt;
}

// An i64 that is negative if such a test may fail while the counter is between those two. The line moves by less than
// 2^63 in all, so it has not wrapped if its ends are in order.
Node* long_faults(Emitter& emit, const Loop& loop, const Counter& counter, Test test, Node* low, Node* high) {
  Graph& graph = emit.graph;
  Node* failed = graph.i32(0);
  auto require = [&](Test wanted) { failed = emit(Op::bit_or, failed, emit.compare(!wanted)); };
  const bool tests_alignment = alignment_mask(test).has_value();
  Node* line = tests_alignment ? test.a->input(0) : test.a;
  counter.test_widening(emit, loop, line, low, high, require);
  if (tests_alignment) {
    Node* start = counter.index_at(emit, loop, line, emit.convert(Kind::i64, loop.initial(*counter.phi)));
    require({Condition::equal, emit(Op::bit_and, start, test.a->input(1)), test.b});
  } else {
    Node* first = counter.index_at(emit, loop, line, low);
    Node* last = counter.index_at(emit, loop, line, high);
    if (counter.slope_of(loop, line, [](Node*) {}) < 0) std::swap(first, last);
    require({test.condition >= Condition::below ? Condition::below_equal : Condition::less_equal, first, last});
    for (Node* end : {first, last}) require({test.condition, end, test.b});
  }
  return emit(Op::negate, emit.convert(Kind::i64, failed));
}

// The least and the greatest index that pass it, as i64s.
std::pair<Node*, Node*> passing_range(Emitter& emit, const Test& test) {
  Graph& graph = emit.graph;
  auto bound = [&](int64_t shift) { return emit(Op::add, emit.convert(Kind::i64, test.b), graph.i64(shift)); };
  switch (test.condition) {
    case Condition::below: return {graph.i64(0), bound(-1)};
    case Condition::less: return {graph.i64(INT32_MIN), bound(-1)};
    case Condition::less_equal: return {graph.i64(INT32_MIN), bound(0)};
    default: return {bound(test.condition == Condition::greater ? 1 : 0), graph.i64(INT32_MAX)};
  }
}

ArenaVector<Test> take_checks(Graph& graph, const Loop& loop, const Counter& counter) {
  ArenaVector<Test> checks(graph.arena);
  for (Block* block : loop.blocks(graph)) {
    if (!loop.always_runs(*block) || !(counter.tests_next || counter.body->dominates(*block))) continue;
    std::erase_if(block->nodes, [&](const Node* node) {
      std::optional<Test> test = predicable_test(loop, counter, *node);
      if (!test) test = predicable_long_test(loop, counter, *node);
      if (test) checks.push_back(*test);
      return test.has_value();
    });
  }
  return checks;
}

// The values that the counter has in the first round and in the last, as i64s.
std::pair<Node*, Node*> first_and_last_count(Emitter& emit, const Loop& loop, const Counter& counter) {
  Graph& graph = emit.graph;
  Node* first = emit.convert(Kind::i64, loop.initial(*counter.phi));
  Node* last = counter.last_passing(emit);
  if (counter.tests_next) {
    // One more round begins, and the first does in any case.
    last = emit(Op::add, last, graph.i64(counter.step));
    last = emit.select({counter.step > 0 ? Condition::less : Condition::greater, last, first}, first, last);
  }
  // Every value that the counter has in the body is a whole number of steps from its first.
  if (const int64_t stride = std::abs(counter.step); stride > 1 && std::has_single_bit(static_cast<uint64_t>(stride))) {
    Node* excess =
        emit(Op::bit_and, counter.step > 0 ? emit(Op::subtract, last, first) : emit(Op::subtract, first, last),
             graph.i64(stride - 1));
    last = emit(counter.step > 0 ? Op::subtract : Op::add, last, excess);
  }
  return {first, last};
}

void predicate(Graph& graph, const Loop& loop, const Counter& counter) {
  Preheader emit(graph, loop);
  if (!emit.may_speculate()) return;
  const ArenaVector<Test> checks = take_checks(graph, loop, counter);
  if (checks.empty()) return;

  auto [low, high] = first_and_last_count(emit, loop, counter);
  // The sign bit of this is set if anything is out of range.
  Node* faults = graph.i64(0);
  auto require_at_most = [&](Node* a, Node* b) { faults = emit(Op::bit_or, faults, emit(Op::subtract, b, a)); };
  if (counter.may_wrap()) {
    Node* beyond = emit(Op::add, high, graph.i64(counter.step));
    counter.step > 0 ? require_at_most(beyond, graph.i64(INT32_MAX)) : require_at_most(graph.i64(INT32_MIN), beyond);
  }
  if (counter.step < 0) std::swap(low, high);
  // The indexes are i64s, so that nothing wraps.
  for (const Test& check : checks) {
    if (check.a->kind() == Kind::i64) {
      faults = emit(Op::bit_or, faults, long_faults(emit, loop, counter, check, low, high));
      continue;
    }
    const auto [least, greatest] = passing_range(emit, check);
    Node* first = counter.index_at(emit, loop, check.a, low);
    Node* last = counter.index_at(emit, loop, check.a, high);
    require_at_most(least, first);
    require_at_most(last, greatest);
    if (counter.is_followed_by(loop, check.a)) continue;
    // It may fall as the counter rises.
    require_at_most(least, last);
    require_at_most(first, greatest);
  }
  // And the sign bit of this is set if the loop runs at all.
  Node* runs = emit(Op::add, emit(Op::subtract, low, high), graph.i64(-1));
  emit.guard({Condition::greater_equal, emit(Op::bit_and, faults, runs), graph.i64(0)});
}

bool is_short(const Loop& loop, const Counter& counter) {
  if (counter.may_wrap()) return false;
  const Node* low = loop.initial(*counter.phi);
  const Node* high = counter.limit;
  if (counter.step < 0) std::swap(low, high);
  return int64_t{high->type.high} - low->type.low <= flags.strip_length;
}

}  // namespace

bool predicate_loops(Graph& graph) {
  for_each_loop(graph, [&](const Loop& loop) {
    const std::optional<Counter> counter = Counter::of(loop);
    if (!counter) return;
    express_by_counter(graph, loop, *counter);
    predicate(graph, loop, *counter);
    if (is_short(loop, *counter) && loop.is_innermost(graph)) loop.drop_polls(graph);
  });
  return false;
}

}  // namespace carafe::compiler
