#include "compiler/passes/vector_strips.h"

#include "base/flags.h"
#include "compiler/passes/loop_copier.h"

namespace carafe::compiler {
namespace {

// A strip has as many vectors of the most lanes as a scalar one has rounds.
constexpr int64_t most_lanes = 64;
constexpr float chance_of_another_strip = 0.001F;

std::vector<Node*> nodes_with(Op op, const Graph& graph, const Loop& loop) {
  std::vector<Node*> found;
  for (const Block* block : loop.blocks(graph)) {
    std::ranges::copy_if(block->nodes, std::back_inserter(found), [&](const Node* node) { return node->op == op; });
  }
  return found;
}

// Of a value that has a slope.
Node* line_at(Emitter& emit, const Loop& loop, Node* value, Node* count) {
  if (loop.is_invariant(value)) return value;
  if (value->op == Op::phi) return count;
  Node* left = line_at(emit, loop, value->input(0), count);
  if (value->op == Op::convert) return emit.convert(value->kind(), left);
  return emit(value->op, left, line_at(emit, loop, value->input(1), count));
}

// The loop's own poll, as it would be if the phis took these values next.
void add_poll(Emitter& emit, const Loop& loop, const Counter& counter, const Node& original,
              std::span<Node* const> values) {
  Graph& graph = emit.graph;
  HashMap<const Node*, Node*> twins;
  for (size_t i = 0; i < values.size(); i++) twins[loop.next(*loop.header->phis[i])] = values[i];
  const std::vector<Node*> objects = nodes_with(Op::virtual_object, graph, loop);
  for (const Node* object : objects) twins[object] = graph.duplicate(*object);
  Node* last_count =
      emit(Op::subtract, twins.at(loop.next(*counter.phi)), graph.i32(static_cast<int32_t>(counter.step)));
  auto twin_of = [&](Node* node) {
    if (!node || loop.is_invariant(node)) return node;
    return twins.contains(node) ? twins.at(node) : line_at(emit, loop, node, last_count);
  };
  for (const Node* object : objects) {
    for (Node*& input : twins.at(object)->inputs) input = twin_of(input);
    emit.add(twins.at(object));
  }
  Node* poll = graph.duplicate(original);
  poll->state = LoopCopier(graph, loop).map_state(original.state, twin_of);
  emit.add(poll);
}

// Makes the emitter's block the header of a loop with these as the first inputs of its phis.
void open_strips(Emitter& emit, const Loop& loop, std::span<Node*> values, Node*& left) {
  Block& header = *emit.graph.add_block();
  emit.jump(header);
  emit.block = &header;
  auto make_phi = [&](Node*& value, Type type) {
    value = header.phis.emplace_back(emit.graph.make(Op::phi, type, {value}));
    value->block = &header;
  };
  for (size_t i = 0; i < values.size(); i++) make_phi(values[i], loop.header->phis[i]->type);
  make_phi(left, Kind::i32);
}

void emit_strips(Emitter& emit, const Loop& loop, const Counter& counter, const Node& poll, Node* left, Node* strip,
                 std::span<Node*> values, EmitRounds emit_rounds) {
  Graph& graph = emit.graph;
  open_strips(emit, loop, values, left);
  Block& header = *emit.block;
  Node* count = emit.select({Condition::less, left, strip}, left, strip);
  emit_rounds(emit, count, values);
  left = emit(Op::subtract, left, count);
  auto [again, done] = emit.branch({Condition::greater, left, graph.i32(0)}, chance_of_another_strip);
  emit.block = again;
  add_poll(emit, loop, counter, poll, values);
  for (size_t i = 0; i < values.size(); i++) graph.add_input(*header.phis[i], values[i]);
  graph.add_input(*header.phis.back(), left);
  emit.jump(header);
  emit.block = done;
}

// The short case has a vector loop of its own, which keeps what is known of the first values.
void emit_short_and_long(Emitter& emit, const Loop& loop, const Counter& counter, const Node& poll, Node* rounds,
                         Node* strip, std::span<Node*> values, EmitRounds emit_rounds) {
  const std::span<Node*> long_values = emit.graph.arena.copy(values);
  auto [fits, is_long] = emit.branch({Condition::less_equal, rounds, strip}, 1 - chance_of_another_strip);
  std::vector<Emitter::Arrival> arrivals;
  if (fits) {
    emit.block = fits;
    emit_rounds(emit, rounds, values);
    arrivals.push_back({.block = emit.block});
  }
  emit.block = is_long;
  emit_strips(emit, loop, counter, poll, rounds, strip, long_values, emit_rounds);
  arrivals.push_back({.block = emit.block});
  emit.join(arrivals);
  for (size_t i = 0; i < values.size(); i++) {
    values[i] = fits ? emit.merge_values(std::array{values[i], long_values[i]}) : long_values[i];
  }
}

}  // namespace

bool can_poll_between_strips(const Graph& graph, const Loop& loop, const Counter& counter) {
  auto is_known = [&](Node* value) {
    return !value || value->op == Op::virtual_object || counter.slope_of(loop, value, [](Node*) {}) ||
           std::ranges::any_of(loop.header->phis, [&](const Node* phi) { return loop.next(*phi) == value; });
  };
  for (const Node* poll : nodes_with(Op::poll, graph, loop)) {
    if (poll->block != loop.latch) return false;
    for (const FrameState* state = poll->state; state; state = state->caller) {
      if (!std::ranges::all_of(state->slots, is_known)) return false;
    }
  }
  return std::ranges::all_of(nodes_with(Op::virtual_object, graph, loop),
                             [&](const Node* object) { return std::ranges::all_of(object->inputs, is_known); });
}

void run_in_strips(Graph& graph, const Loop& loop, const Counter& counter, Node* rounds, EmitRounds emit_rounds) {
  const std::span<Node*> values = graph.arena.copy(loop.header->phis);
  for (Node*& value : values) value = loop.initial(*value);
  const std::vector<Node*> polls = nodes_with(Op::poll, graph, loop);
  Node* strip = graph.i32(std::clamp<int64_t>(flags.strip_length, 1, INT32_MAX / most_lanes) * most_lanes);
  const size_t edge = loop.header->predecessor_index(loop.preheader);
  Test fits{Condition::less_equal, rounds, strip};
  if (polls.empty() || decide(graph, fits) == true) {
    Preheader emit(graph, loop);
    emit_rounds(emit, rounds, values);
  } else {
    Emitter emit(graph, loop.preheader);
    emit.block->nodes.pop_back();
    emit.block->successors.clear();
    emit_short_and_long(emit, loop, counter, *polls.back(), rounds, strip, values, emit_rounds);
    loop.header->predecessors[edge] = emit.block;
    emit.block->successors.push_back(loop.header);
    emit.end(graph.make(Op::jump, {}));
  }
  for (size_t i = 0; i < values.size(); i++) loop.header->phis[i]->inputs[edge] = values[i];
}

}  // namespace carafe::compiler
