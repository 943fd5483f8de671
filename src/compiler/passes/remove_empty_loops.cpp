// A counted loop that does nothing but add constants to its variables gives way to their final values.

#include "compiler/passes/loops.h"
#include "compiler/passes/passes.h"

namespace carafe::compiler {
namespace {

bool is_empty(const Graph& graph, const Loop& loop, const Counter& counter) {
  if (counter.may_wrap() || counter.tests_next || counter.body->dominator != loop.header) return false;
  auto is_idle = [&](const Node* node) {
    return !node->has(~effect::commutes) || node->op == Op::poll || node->op == Op::checkpoint ||
           node->op == Op::virtual_object || node->op == Op::jump || node == loop.header->last();
  };
  return std::ranges::all_of(loop.header->phis, [&](const Node* phi) { return loop.step(*phi).has_value(); }) &&
         std::ranges::all_of(loop.blocks(graph),
                             [&](const Block* block) { return std::ranges::all_of(block->nodes, is_idle); });
}

void remove(Graph& graph, const Loop& loop, const Counter& counter) {
  Preheader emit(graph, loop);
  Node* start = emit.convert(Kind::i64, loop.initial(*counter.phi));
  Node* bound = counter.last_passing(emit);
  Node* stride = graph.i64(std::abs(counter.step));
  Node* distance = counter.step > 0 ? emit(Op::subtract, bound, start) : emit(Op::subtract, start, bound);
  Node* whole = emit(Op::divide, emit(Op::add, distance, stride), stride);
  Node* rounds = emit.select({Condition::less, distance, graph.i64(0)}, graph.i64(0), whole);
  for (Node* phi : loop.header->phis) {
    Node* gain =
        emit(Op::multiply, emit.convert(phi->kind(), rounds), graph.number(phi->kind(), loop.step(*phi).value_or(0)));
    phi->replacement = emit(Op::add, loop.initial(*phi), gain);
  }
  Graph::end_with(*loop.header, Op::jump, loop.header->successors[loop.header->successors[0] == counter.body ? 1 : 0]);
}

}  // namespace

bool remove_empty_loops(Graph& graph) {
  bool has_removed = false;
  for (bool changed = true; std::exchange(changed, false);) {
    for_each_loop(graph, [&](const Loop& loop) {
      const std::optional<Counter> counter = changed ? std::nullopt : Counter::of(loop);
      if (!counter || !is_empty(graph, loop, *counter)) return;
      remove(graph, loop, *counter);
      has_removed = changed = true;
    });
    if (!changed) break;
    order_blocks(graph);
    graph.apply_replacements();
  }
  return has_removed;
}

}  // namespace carafe::compiler
