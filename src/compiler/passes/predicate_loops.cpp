// Checks the first and the last index of a counted loop before it starts, in place of each index in turn. If that
// fails, the interpreter runs the loop up to the exception, and the next compilation leaves its checks alone.
//
//   for (i = start; i < n; i++) a[i + k]    -->    guard(start >= n || (start + k >= 0 && n - 1 + k < a.length))
//
// An inner loop that an array bounds also loses its poll: it delays a safepoint much as copying that array would.

#include "compiler/passes/loops.h"
#include "compiler/passes/passes.h"

namespace carafe::compiler {
namespace {

constexpr int64_t most_rounds_between_polls = 4096;

// Whether the index is the counter plus invariants.
bool follows_counter(const Loop& loop, const Counter& counter, const Node* index) {
  if (index == counter.phi) return true;
  if (index->op != Op::add && index->op != Op::subtract) return false;
  if (loop.is_invariant(index->input(1))) return follows_counter(loop, counter, index->input(0));
  return index->op == Op::add && loop.is_invariant(index->input(0)) && follows_counter(loop, counter, index->input(1));
}

// The index for that value of the counter, in i64s so that nothing wraps.
Node* index_at(Emitter& emit, const Loop& loop, Node* index, Node* count) {
  if (loop.is_invariant(index)) return emit.convert(Kind::i64, index);
  if (index->op == Op::phi) return count;
  Node* left = index_at(emit, loop, index->input(0), count);
  return emit(index->op, left, index_at(emit, loop, index->input(1), count));
}

bool is_predicable(const Loop& loop, const Counter& counter, const Node& node) {
  return node.op == Op::guard && node.condition == Condition::below && node.input(0)->kind() == Kind::i32 &&
         loop.is_invariant(node.input(1)) && follows_counter(loop, counter, node.input(0));
}

// Gives whether any check was replaced.
bool predicate(Graph& graph, const Loop& loop, const Counter& counter) {
  Preheader emit(graph, loop);
  if (!emit.may_speculate()) return false;
  ArenaVector<Node*> checks(graph.arena);
  for (Block* block : loop.blocks(graph)) {
    if (!loop.always_runs(*block) || !counter.body->dominates(*block)) continue;
    std::erase_if(block->nodes,
                  [&](Node* node) { return is_predicable(loop, counter, *node) && checks.emplace_back(node); });
  }
  if (checks.empty()) return false;

  Node* low = emit.convert(Kind::i64, loop.initial(*counter.phi));
  Node* high = counter.bound(emit);
  // Every value that the counter has in the body is a whole number of steps from its first.
  if (const int64_t stride = std::abs(counter.step); stride > 1 && std::has_single_bit(static_cast<uint64_t>(stride))) {
    Node* excess = emit(Op::bit_and, counter.step > 0 ? emit(Op::subtract, high, low) : emit(Op::subtract, low, high),
                        graph.i64(stride - 1));
    high = emit(counter.step > 0 ? Op::subtract : Op::add, high, excess);
  }
  // The sign bit of this is set if anything is out of range.
  Node* faults = graph.i64(0);
  auto require_at_most = [&](Node* a, Node* b) { faults = emit(Op::bit_or, faults, emit(Op::subtract, b, a)); };
  if (counter.may_wrap()) {
    Node* beyond = emit(Op::add, high, graph.i64(counter.step));
    counter.step > 0 ? require_at_most(beyond, graph.i64(INT32_MAX)) : require_at_most(graph.i64(INT32_MIN), beyond);
  }
  if (counter.step < 0) std::swap(low, high);
  for (Node* check : checks) {
    require_at_most(graph.i64(0), index_at(emit, loop, check->input(0), low));
    Node* last = emit(Op::add, emit.convert(Kind::i64, check->input(1)), graph.i64(-1));
    require_at_most(index_at(emit, loop, check->input(0), high), last);
  }
  // And the sign bit of this is set if the loop runs at all.
  Node* runs = emit(Op::add, emit(Op::subtract, low, high), graph.i64(-1));
  emit.guard({Condition::greater_equal, emit(Op::bit_and, faults, runs), graph.i64(0)});
  return true;
}

bool is_short(const Loop& loop, const Counter& counter) {
  if (counter.may_wrap()) return false;
  const Node* low = loop.initial(*counter.phi);
  const Node* high = counter.limit;
  if (counter.step < 0) std::swap(low, high);
  if (high->op == Op::add && high->input(1)->is_number(-1)) high = high->input(0);
  const bool is_length = high->op == Op::load && high->access.location == Location::array_length;
  return (is_length ? 0 : int64_t{high->type.high}) - low->type.low <= most_rounds_between_polls;
}

bool is_innermost(const Graph& graph, const Loop& loop) {
  return std::ranges::count(loop.blocks(graph), true, &Block::is_loop_header) == 1;
}

}  // namespace

bool predicate_loops(Graph& graph) {
  for_each_loop(graph, [&](const Loop& loop) {
    const std::optional<Counter> counter = Counter::of(loop);
    if (!counter) return;
    const bool is_bounded = predicate(graph, loop, *counter) || is_short(loop, *counter);
    if (!is_bounded || !is_innermost(graph, loop)) return;
    for (Block* block : loop.blocks(graph))
      std::erase_if(block->nodes, [](const Node* node) { return node->op == Op::poll; });
  });
  return false;
}

}  // namespace carafe::compiler
