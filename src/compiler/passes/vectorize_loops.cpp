// Runs most rounds of a simple loop over arrays with vector instructions, and leaves the loop itself with the rest.
//
//                                              count = (n - i) & -lanes
//   for (; i < n; i++) c[i] = a[i] + 1   -->   vector_loop count ...
//                                              for (i += count; i < n; i++) c[i] = a[i] + 1
//
// The body has no branch, check or call left. Beside the counter it may carry one integer, such as a sum. A long
// vector loop runs in strips (vector_strips.h).

#include "base/flags.h"
#include "compiler/back_end.h"
#include "compiler/passes/known_memory.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/vector_builder.h"
#include "compiler/passes/vector_strips.h"

namespace carafe::compiler {
namespace {

constexpr size_t most_nodes = 80;
constexpr int narrowest_vector = 32;

class Vectorizer {
 public:
  Vectorizer(Graph& graph, const Loop& loop, const Counter& counter)
      : graph_(graph), loop_(loop), counter_(counter), accesses_(graph.arena), distinct_arrays_(graph.arena) {}

  bool run() {
    if (!survey() || !are_rounds_independent() || !can_poll_between_strips(graph_, loop_)) return false;
    // Bytes and shorts get narrow lanes if they can.
    const int size = size_of(accesses_[0]->access.type);
    const bool is_uniform =
        std::ranges::all_of(accesses_, [&](Node* node) { return size_of(node->access.type) == size; });
    if (size < 4 && is_uniform && widest_ == 4 && build(size == 1 ? BasicType::byte : BasicType::short_, size))
      return true;
    return build(BasicType::int_, widest_);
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
    return has_stream_;
  }

  bool survey(Node& node) {
    auto is_wide = [](const Node* value) { return takes_two_slots(value->kind()); };
    if (is_wide(&node) || (node.op != Op::virtual_object && std::ranges::any_of(node.inputs, is_wide))) widest_ = 8;
    if (std::ranges::any_of(node.inputs, [&](const Node* input) { return carried_.contains(input->id); }))
      carried_.add(node.id);
    if (node.op != Op::load && node.op != Op::store) {
      return (node.op >= Op::add && node.op <= Op::select) || node.op == Op::poll || node.op == Op::virtual_object ||
             node.op == Op::jump || &node == counter_.test->last();
    }
    accesses_.push_back(&node);
    const Node* array = node.input(0);
    const Node* index = node.input(1);
    if (!is_plain_access(node) || !is_element(node.access.location) || !loop_.is_invariant(array) ||
        array->kind() != Kind::ref || array->op == Op::stack_array || index->kind() != Kind::i32 ||
        (node.has_index() && 1 << node.access.scale != size_of(node.access.type))) {
      return false;
    }
    has_stream_ |= !loop_.is_invariant(index);
    return loop_.is_invariant(index) ? node.op == Op::load : counter_.is_followed_by(loop_, index);
  }

  // A store may meet another access only in the same round. Otherwise their arrays must turn out to be two.
  bool are_rounds_independent() {
    for (const Node* store : accesses_) {
      for (const Node* other : accesses_) {
        if (store->op != Op::store || store->access.location != other->access.location) continue;
        if (store->input(1) == other->input(1) && store->access.offset == other->access.offset &&
            store->access.scale == other->access.scale) {
          continue;
        }
        if (store->input(0) == other->input(0)) return false;
        distinct_arrays_.push_back({Condition::not_equal, store->input(0), other->input(0)});
      }
    }
    return true;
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
    if (!std::ranges::all_of(accesses_, [&](Node* access) { return builder.add_access(*access); })) return false;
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
    run_in_strips(graph_, loop_, rounds, [&](Emitter& emit, Node* count, std::span<Node*> values) {
      emit_rounds(emit, steps, graph_.arena.copy(inputs), count, values);
    });
    counter_.expect_rounds(4);
    if (distinct_arrays_.empty() && !counter_.may_wrap()) loop_.drop_polls(graph_);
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
      input = input == reduction_ ? value_of(input) : counter_.index_at(emit, loop_, input, lowest);
    }
    Node* node = graph_.make(Op::vector_loop, reduction_ ? reduction_->kind() : Kind::none, inputs);
    node->steps = &steps;
    emit.add(node);
    value_of(counter_.phi) = end;
    if (reduction_) value_of(reduction_) = node;
  }

  // It fits an i32, as each round has an index of its own.
  Node* count_rounds(Emitter& emit, int lanes) const {
    Node* start = emit.convert(Kind::i64, loop_.initial(*counter_.phi));
    Node* beyond = emit(Op::add, counter_.last_passing(emit), graph_.i64(counter_.step));
    Node* rounds = counter_.step > 0 ? emit(Op::subtract, beyond, start) : emit(Op::subtract, start, beyond);
    Node* count = emit(Op::bit_and, emit.convert(Kind::i32, rounds), graph_.i32(-lanes));
    count = emit.select({Condition::greater, rounds, graph_.i64(0)}, count, graph_.i32(0));
    for (const Test& test : distinct_arrays_) count = emit.select(test, count, graph_.i32(0));
    return count;
  }

  Graph& graph_;
  const Loop& loop_;
  const Counter& counter_;
  ArenaVector<Node*> accesses_;
  ArenaVector<Test> distinct_arrays_;
  bool has_stream_ = false;  // An access follows the counter, which bounds the rounds.
  Node* reduction_ = nullptr;
  BitSet carried_;  // The nodes that depend on it.
  int widest_ = 4;  // The size of the widest value.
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
