// Gives a loop over a long an int that counts its rounds, so that the passes over counted loops apply to it. If there
// are too many rounds for that, the interpreter runs the loop, and the next compilation leaves it as it is.
//
//                                                   rounds = (n - start + 3) / 4; guard(rounds fits an int)
//   for (long i = start; i < n; i += 4) ...   -->   for (int k = 0; k < rounds; k++) { i = start + 4L * k; ... }

#include "compiler/passes/loops.h"
#include "compiler/passes/passes.h"

namespace carafe::compiler {
namespace {

constexpr float least_rounds = 16;
constexpr int64_t longest_step = 1 << 16;
// Nothing wraps between a start and a limit that are nearer to zero than this.
constexpr int64_t farthest = int64_t{1} << 61;

// An i32, behind guards.
Node* count_rounds(Preheader& emit, const Counter& counter, Node* start) {
  Graph& graph = emit.graph;
  for (Node* end : {start, counter.limit})
    emit.guard({Condition::below, emit(Op::add, end, graph.i64(farthest)), graph.i64(2 * farthest)});
  const int64_t stride = std::abs(counter.step);
  Node* span = counter.step > 0 ? emit(Op::subtract, counter.limit, start) : emit(Op::subtract, start, counter.limit);
  span = emit(Op::add, span, graph.i64(counter.reaches_limit ? stride : stride - 1));
  span = emit.select({Condition::greater, span, graph.i64(0)}, span, graph.i64(0));
  Node* rounds = std::has_single_bit(static_cast<uint64_t>(stride))
                     ? emit(Op::shift_right, span, graph.i32(std::countr_zero(static_cast<uint64_t>(stride))))
                     : emit(Op::divide, span, graph.i64(stride));
  emit.guard({Condition::less, rounds, graph.i64(INT32_MAX)});
  return emit.convert(Kind::i32, rounds);
}

Node* prepend(Block& block, Node* node) {
  node->block = &block;
  block.nodes.insert(block.nodes.begin(), node);
  return node;
}

Node* add_round_counter(Graph& graph, const Loop& loop) {
  Node* round = graph.make(Op::phi, Kind::i32, {graph.i32(0), graph.i32(0)});
  round->block = loop.header;
  round->inputs[loop.header->predecessor_index(loop.latch)] =
      prepend(*loop.latch, graph.make(Op::add, Kind::i32, {round, graph.i32(1)}));
  loop.header->phis.push_back(round);
  return round;
}

// Each long that moves by a constant is then worked out from the round.
void express_by_round(Graph& graph, const Loop& loop, Node* round) {
  Node* wide = graph.make(Op::convert, Kind::i64, {round});
  std::erase_if(loop.header->phis, [&](Node* phi) {
    const std::optional<int64_t> step = phi->kind() == Kind::i64 ? loop.step(*phi) : std::nullopt;
    if (!step) return false;
    phi->inputs[1] = loop.initial(*phi);
    phi->op = Op::add;
    prepend(*loop.header, phi);
    phi->inputs[0] = prepend(*loop.header, graph.make(Op::multiply, Kind::i64, {wide, graph.i64(*step)}));
    return true;
  });
  prepend(*loop.header, wide);
}

bool count(Graph& graph, const Loop& loop) {
  const std::optional<Counter> counter = Counter::of(loop, Kind::i64);
  if (!counter || counter->tests_next || counter->step < -longest_step || counter->step > longest_step) return false;
  if (Counter::of(loop) || !loop.is_innermost(graph) || loop.expected_rounds(graph) < least_rounds) return false;
  Preheader emit(graph, loop);
  if (!emit.may_guess()) return false;
  emit.set_guessing(true);
  Node* rounds = count_rounds(emit, *counter, loop.initial(*counter->phi));
  Node* round = add_round_counter(graph, loop);
  express_by_round(graph, loop, round);
  const Test goes_on{Condition::less, round, rounds};
  (counter->test->successors[0] == counter->body ? goes_on : !goes_on).store_in(*counter->test->last());
  return true;
}

}  // namespace

bool count_long_loops(Graph& graph) {
  bool has_changed = false;
  for_each_loop(graph, [&](const Loop& loop) { has_changed |= count(graph, loop); });
  return has_changed;
}

}  // namespace carafe::compiler
