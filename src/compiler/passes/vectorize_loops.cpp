// Runs most rounds of a simple loop over memory with vector instructions, and leaves the loop itself with the rest.
//
//                                              count = (n - i) & -lanes
//   for (; i < n; i++) c[i] = a[i] + 1   -->   vector_loop count ...
//                                              for (i += count; i < n; i++) c[i] = a[i] + 1
//
// The body has no branch, check or call left. Beside the counter it may carry one integer, such as a sum. A long
// vector loop runs in strips (vector_strips.h).

#include "base/flags.h"
#include "compiler/back_end.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/vector_accesses.h"
#include "compiler/passes/vector_builder.h"
#include "compiler/passes/vector_strips.h"

namespace carafe::compiler {
namespace {

constexpr size_t most_nodes = 80;
constexpr int narrowest_vector = 32;

class Vectorizer {
 public:
  Vectorizer(Graph& graph, const Loop& loop, const Counter& counter)
      : graph_(graph), loop_(loop), counter_(counter), accesses_(graph, loop, counter) {}

  bool run() {
    if (!survey() || !can_poll_between_strips(graph_, loop_, counter_)) return false;
    // Bytes and shorts get narrow lanes if they can.
    const int size = size_of(accesses_.all()[0]->access.type);
    const bool is_uniform =
        std::ranges::all_of(accesses_.all(), [&](Node* node) { return size_of(node->access.type) == size; });
    const bool is_wide = has_wide_value();
    if (size < 4 && is_uniform && !is_wide && build(size == 1 ? BasicType::byte : BasicType::short_, size)) return true;
    return build(BasicType::int_, is_wide ? 8 : 4);
  }

 private:
  bool survey() {
    if (loop_.header->phis.size() > 2) return false;
    carried_ = BitSet(graph_.arena, graph_.node_count());
    for (Node* phi : loop_.header->phis) {
      if (phi != counter_.phi) carried_.add((reduction_ = phi)->id);
    }
    size_t size = 0;
    for (const Block* block : loop_.blocks(graph_)) {
      size += block->nodes.size();
      if (size > most_nodes || !loop_.always_runs(*block)) return false;
      if (!std::ranges::all_of(block->nodes, [&](Node* node) { return survey(*node); })) return false;
    }
    return accesses_.has_stream();
  }

  bool survey(Node& node) {
    if (std::ranges::any_of(node.inputs, [&](const Node* input) { return carried_.contains(input->id); }))
      carried_.add(node.id);
    if (node.op == Op::load || node.op == Op::store) return accesses_.add(node);
    // What is left of the loop keeps such an object alive.
    if (node.op == Op::keep_alive)
      return std::ranges::all_of(node.inputs, [&](const Node* input) { return loop_.is_invariant(input); });
    return (node.op >= Op::add && node.op <= Op::select) || node.op == Op::poll || node.op == Op::virtual_object ||
           node.op == Op::jump || &node == counter_.test->last();
  }

  // Whether a value that needs lanes is a long or a double. An address needs none.
  bool has_wide_value() const {
    BitSet seen(graph_.arena, graph_.node_count());
    ArenaVector<const Node*> values(graph_.arena);
    for (const Node* access : accesses_.all()) values.push_back(access->op == Op::load ? access : access->input(2));
    if (reduction_) values.push_back(loop_.next(*reduction_));
    for (size_t next = 0; next < values.size(); next++) {
      const Node* value = values[next];
      if (takes_two_slots(value->kind())) return true;
      if (loop_.is_invariant(value) || value->op == Op::phi || value->op == Op::load || seen.contains(value->id))
        continue;
      seen.add(value->id);
      values.insert(values.end(), value->inputs.begin(), value->inputs.end());
    }
    return false;
  }

  // The rounds that are left over should be few beside the others. Zero if the loop is too short.
  int choose_lanes(int lane_size) const {
    for (int size = widest_vector(); size >= narrowest_vector; size /= 2) {
      const int lanes = size / lane_size;
      const auto least_rounds = static_cast<float>(lanes * (size == narrowest_vector ? 2 : 8));
      if (size <= flags.max_vector_size && loop_.expected_rounds(graph_) >= least_rounds) return lanes;
    }
    return 0;
  }

  bool build(BasicType int_type, int lane_size) {
    const int lanes = choose_lanes(lane_size);
    if (lanes == 0) return false;
    VectorBuilder builder(graph_, loop_, counter_, int_type, lanes);
    if (!std::ranges::all_of(accesses_.all(), [&](Node* access) { return builder.add_access(*access); })) return false;
    if (reduction_ && !builder.add_reduction(*reduction_, carried_)) return false;
    const VectorSteps* steps = builder.finish();
    if (steps) insert(*steps, builder.inputs());
    return steps != nullptr;
  }

  void insert(const VectorSteps& steps, std::span<Node* const> inputs) {
    Node* rounds = nullptr;
    {
      Preheader emit(graph_, loop_);
      rounds = count_rounds(emit, steps.lanes);
    }
    run_in_strips(graph_, loop_, counter_, rounds, [&](Emitter& emit, Node* count, std::span<Node*> values) {
      emit_rounds(emit, steps, graph_.arena.copy(inputs), count, values);
    });
    counter_.expect_rounds(4);
    if (!accesses_.may_decline() && !counter_.may_wrap()) loop_.drop_polls(graph_);
  }

  void emit_rounds(Emitter& emit, const VectorSteps& steps, std::span<Node*> inputs, Node* count,
                   std::span<Node*> values) {
    auto value_of = [&](Node* phi) -> Node*& {
      return values[std::ranges::find(loop_.header->phis, phi) - loop_.header->phis.begin()];
    };
    Node* start = value_of(counter_.phi);
    inputs[0] = count;
    // The rounds are independent, so those of a falling counter may rise too.
    Node* end = emit(counter_.step > 0 ? Op::add : Op::subtract, start, count);
    Node* lowest = counter_.step > 0 ? start : emit(Op::add, end, graph_.i32(1));
    for (Node*& input : inputs.subspan(1)) {
      if (loop_.is_invariant(input)) continue;
      input = input == reduction_ ? value_of(input)
                                  : counter_.index_at(emit, loop_, input, emit.convert(input->kind(), lowest));
    }
    Node* node = graph_.make(Op::vector_loop, reduction_ ? reduction_->kind() : Kind::none, inputs);
    node->steps = &steps;
    emit.add(node);
    if (steps.may_fault) end = emit(Op::add, start, emit.add(Op::further_result, Kind::i32, {node}));
    value_of(counter_.phi) = end;
    if (reduction_) value_of(reduction_) = node;
  }

  Node* count_rounds(Emitter& emit, int lanes) const {
    Node* start = emit.convert(Kind::i64, loop_.initial(*counter_.phi));
    Node* beyond = emit(Op::add, counter_.last_passing(emit), graph_.i64(counter_.step));
    Node* rounds = counter_.step > 0 ? emit(Op::subtract, beyond, start) : emit(Op::subtract, start, beyond);
    Node* count = emit(Op::bit_and, emit.convert(Kind::i32, rounds), graph_.i32(-lanes));
    count = emit.select({Condition::greater, rounds, graph_.i64(0)}, count, graph_.i32(0));
    return accesses_.allow(emit, lanes, rounds, count);
  }

  Graph& graph_;
  const Loop& loop_;
  const Counter& counter_;
  VectorAccesses accesses_;
  Node* reduction_ = nullptr;
  BitSet carried_;  // The nodes that depend on it.
};

}  // namespace

bool vectorize_loops(Graph& graph) {
  ArenaVector<Block*> headers(graph.arena);
  for_each_loop(graph, [&](const Loop& loop) { headers.push_back(loop.header); });
  bool has_changed = false;
  for (Block* header : headers) {
    const std::optional<Loop> loop = Loop::of(*header);
    const std::optional<Counter> counter = loop ? Counter::of(*loop) : std::nullopt;
    if (!counter || std::abs(counter->step) != 1 || header->is_cold || !Vectorizer(graph, *loop, *counter).run())
      continue;
    order_blocks(graph);
    has_changed = true;
  }
  return has_changed;
}

}  // namespace carafe::compiler
