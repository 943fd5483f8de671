// A loop with a branch that goes the same way in every round becomes two loops, one for each way. What each way checks
// and loads can then be hoisted.
//
//   for (...) { if (c) a(); else b(); }    -->    if (c) for (...) a(); else for (...) b();

#include "compiler/passes/loop_copier.h"
#include "compiler/passes/passes.h"

namespace carafe::compiler {
namespace {

constexpr int64_t most_nodes = 400;
constexpr float least_rounds = 8;

Block* find_switch(const Graph& graph, const Loop& loop) {
  auto is_inside = [&](const Block* block) { return loop.header->loop_contains(*block); };
  for (Block* block : loop.blocks(graph)) {
    const Node& last = *block->last();
    if (last.op == Op::branch && loop.always_runs(*block) && loop.is_invariant(last.input(0)) &&
        loop.is_invariant(last.input(1)) && std::ranges::all_of(block->successors, is_inside)) {
      return block;
    }
  }
  return nullptr;
}

// Each loop gets the checkpoint, for what is hoisted out of it.
void choose_before(Graph& graph, const Loop& loop, const Node& branch, Block& copy) {
  Block& preheader = *loop.preheader;
  const Node* checkpoint = preheader.nodes.end()[-2];
  preheader.nodes.pop_back();
  preheader.successors.clear();
  Emitter(graph, &preheader).end(graph.duplicate(branch));
  const size_t edge = loop.header->predecessor_index(&preheader);
  for (Block* header : {loop.header, &copy}) {
    Block& entry = *graph.add_block();
    Graph::add_edge(preheader, entry);
    entry.successors.push_back(header);
    header->predecessors[edge] = &entry;
    Emitter emit(graph, &entry);
    emit.add(graph.duplicate(*checkpoint));
    emit.end(graph.make(Op::jump, {}));
  }
}

void unswitch(Graph& graph, const Loop& loop, Block& chooser) {
  LoopCopier copier(graph, loop);
  Block& copy = copier.copy_loop();
  copier.repair_later_uses();
  choose_before(graph, loop, *chooser.last(), copy);
  Block& twin = copier.copy_of(chooser);
  Graph::end_with(chooser, Op::jump, chooser.successors[0]);
  Graph::end_with(twin, Op::jump, twin.successors[1]);
}

// The test of a class reads its object, which may be null where the loop would not have got so far.
bool make_safe_before(Graph& graph, const Loop& loop, const Node& branch) {
  Preheader emit(graph, loop);
  if (!emit.may_speculate()) return false;
  if (!tests_class(branch.condition)) return true;
  if (branch.input(0)->kind() != Kind::ref || branch.input(1)->op != Op::class_pointer) return false;
  const bool takes_null = branch.condition >= Condition::instance && branch.condition <= Condition::not_castable;
  if (!takes_null) emit.guard({Condition::not_equal, branch.input(0), graph.null()});
  return true;
}

}  // namespace

// One loop at a time, as the copy needs the dominators afresh. An inner loop comes first.
bool unswitch_loops(Graph& graph) {
  bool has_changed = false;
  for_each_loop(graph, [&](const Loop& loop) {
    Block* chooser = has_changed || loop.header->is_cold ? nullptr : find_switch(graph, loop);
    if (!chooser || loop.size(graph) > most_nodes || loop.expected_rounds(graph) < least_rounds) return;
    if (!LoopCopier::can_copy(graph, loop) || !make_safe_before(graph, loop, *chooser->last())) return;
    unswitch(graph, loop, *chooser);
    has_changed = true;
  });
  if (has_changed) order_blocks(graph);
  return has_changed;
}

}  // namespace carafe::compiler
