// Puts a faster loop before a small counted one. That runs several rounds for each test, and polls once for each strip
// of LoopStripMiningIter rounds. The original is left with the last few rounds.
//
//                                          while (i <= n - 4) {
//                                            end = min(n - 4, i + strip)
//   for (; i < n; i++) {           -->       do { body(i); ...; body(i + 3); i += 4 } while (i <= end)
//     body(i); poll                          poll
//   }                                      }
//                                          for (; i < n; i++) body(i)

#include <tuple>

#include "base/flags.h"
#include "compiler/passes/loop_copier.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/strips.h"

namespace carafe::compiler {
namespace {

constexpr int64_t most_copies = 8;
constexpr int64_t longest_step = 1 << 12;

// A power of two. Beside a call, a test and a poll cost nothing.
int64_t choose_copies(const Graph& graph, const Loop& loop) {
  for (const Block* block : loop.blocks(graph)) {
    if (std::ranges::any_of(block->nodes, &Node::is_call)) return 1;
  }
  const auto repaid = static_cast<int64_t>(std::min(loop.expected_rounds(graph) / 4, float{most_copies}));
  const int64_t allowed = std::max<int64_t>(std::min(repaid, flags.loop_unroll_limit / loop.size(graph)), 1);
  return static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(allowed)));
}

class Unroller {
 public:
  Unroller(Graph& graph, const Loop& loop, const Counter& counter)
      : graph_(graph),
        loop_(loop),
        counter_(counter),
        rounds_(loop.expected_rounds(graph)),
        copier_(graph, loop, counter.test),
        emit_(graph, loop.preheader),
        counter_index_(std::ranges::find(loop.header->phis, counter.phi) - loop.header->phis.begin()),
        within_(counter.step > 0 ? Condition::less_equal : Condition::greater_equal),
        first_accesses_(graph.arena) {}

  void unroll(int64_t copies, int64_t strip_length) {
    std::span<Node*> values = graph_.arena.copy(loop_.header->phis);
    for (Node*& value : values) value = loop_.initial(*value);
    emit_.block->nodes.pop_back();
    emit_.block->successors.clear();
    Node* last_start = emit_(Op::add, last_sure_round(), graph_.i64((1 - copies) * counter_.step));

    Block& strips = open_loop(values);
    Node* start = emit_.convert(Kind::i64, strips.phis[counter_index_]);
    Block* rest = nullptr;
    std::tie(emit_.block, rest) = branch({within_, start, last_start}, 0.5F);
    const int64_t strip = std::clamp<int64_t>(strip_length, copies, INT32_MAX) - copies;
    Node* end = emit_.convert(Kind::i32, nearer(last_start, emit_(Op::add, start, graph_.i64(strip * counter_.step))));
    close_loop(strips, run_strip(strips.phis, end, copies));
    copier_.repair_later_uses();
    enter_original(*rest, strips.phis);
  }

 private:
  Node* nearer(Node* a, Node* b) { return emit_.select({within_, a, b}, a, b); }

  // The counter's value in the last round that is sure to reach the latch, and to do so without wrapping.
  Node* last_sure_round() {
    Node* last = counter_.last_passing(emit_);
    if (!counter_.may_wrap()) return last;
    return nearer(last, graph_.i64((counter_.step > 0 ? INT32_MAX : INT32_MIN) - counter_.step));
  }

  // Unlike the emitter's, it is a branch even if its outcome is known.
  std::pair<Block*, Block*> branch(Test test, float probability) {
    Block& from = *emit_.block;
    Node* node = graph_.make(Op::branch, {}, {test.a, test.b});
    node->condition = test.condition;
    node->probability = probability;
    emit_.end(node);
    Graph::add_edge(from, *graph_.add_block());
    Graph::add_edge(from, *graph_.add_block());
    return {from.successors[0], from.successors[1]};
  }

  Block& open_loop(std::span<Node* const> values) {
    Block& header = *graph_.add_block();
    emit_.jump(header);
    emit_.block = &header;
    for (size_t i = 0; i < values.size(); i++) {
      header.phis.push_back(graph_.make(Op::phi, loop_.header->phis[i]->type, {values[i]}));
      header.phis.back()->block = &header;
    }
    return header;
  }

  void close_loop(Block& header, std::span<Node* const> values) {
    for (size_t i = 0; i < values.size(); i++) graph_.add_input(*header.phis[i], values[i]);
    emit_.jump(header);
  }

  // Gives the values that the phis have after it.
  std::span<Node* const> run_strip(std::span<Node* const> values, Node* end, int64_t copies) {
    Block& header = open_loop(values);
    values = header.phis;
    Node* poll = nullptr;
    for (int64_t round = 0; round < copies; round++) {
      emit_.jump(copier_.copy_round(values));
      Block& test = copier_.copy_of(*counter_.test);
      test.last()->op = Op::jump;
      test.last()->inputs = {};
      share_indexes(round);
      emit_.block = &copier_.copy_of(*loop_.latch);
      poll = take_poll(*emit_.block);
      values = copier_.next_values();
    }
    const float groups = std::max(rounds_ / static_cast<float>(copies), 2.0F);
    auto [again, done] = branch({within_, values[counter_index_], end}, 1 - (1 / groups));
    emit_.block = again;
    close_loop(header, values);
    emit_.block = done;
    if (poll) emit_.add(poll);
    return values;
  }

  // Only a poll after which the round does nothing more can wait.
  static Node* take_poll(Block& latch) {
    if (latch.nodes.empty() || latch.last()->op != Op::poll) return nullptr;
    Node* poll = latch.last();
    latch.nodes.pop_back();
    return poll;
  }

  // What an access's base or index gains for each unit of the counter, or zero if that is not known. Two indexes of an
  // element have been checked, so their difference has not wrapped, and an i64 wraps as addresses do.
  int64_t slope_of(Node* part) const {
    if (part->kind() != Kind::i64) return counter_.is_followed_by(loop_, part) ? 1 : 0;
    bool may_wrap = false;
    const std::optional<int64_t> slope =
        counter_.slope_of(loop_, part, [&](const Node* widened) { may_wrap |= widened != counter_.phi; });
    return may_wrap || !fits<int8_t>(slope.value_or(0)) ? 0 : slope.value_or(0);
  }

  // A place that follows the counter is found from its base and index in the first round.
  void share_indexes(int64_t round) {
    size_t count = 0;
    for (const Block* block : loop_.blocks(graph_)) {
      if (!loop_.always_runs(*block)) continue;
      for (Node* node : block->nodes) {
        const bool is_access = node->op == Op::load || node->op == Op::store || node->is_vector_access();
        if (!is_access || !fits<int16_t>(node->access.offset)) continue;
        Node& access = *copier_.copy_of(node);
        if (round == 0) first_accesses_.push_back(&access);
        share_place(*node, access, *first_accesses_[count++], round);
      }
    }
  }

  void share_place(const Node& original, Node& access, const Node& first, int64_t round) const {
    for (const size_t part : {0, 1}) {
      const int64_t slope = slope_of(original.input(part)) * (part == 0 ? 1 : 1 << access.access.scale);
      if (slope == 0) continue;
      access.inputs[part] = first.input(part);
      access.access.offset += static_cast<int32_t>(round * counter_.step * slope);
    }
  }

  void enter_original(Block& from, std::span<Node* const> values) {
    Block& header = *loop_.header;
    const size_t edge = header.predecessor_index(loop_.preheader);
    for (size_t i = 0; i < values.size(); i++) header.phis[i]->inputs[edge] = values[i];
    header.predecessors[edge] = &from;
    from.successors.push_back(&header);
    Emitter(graph_, &from).end(graph_.make(Op::jump, {}));
    counter_.expect_rounds(4);
    if (!counter_.may_wrap()) loop_.drop_polls(graph_);
  }

  Graph& graph_;
  const Loop& loop_;
  const Counter& counter_;
  const float rounds_;
  LoopCopier copier_;
  Emitter emit_;
  const size_t counter_index_;  // Among the header's phis.
  const Condition within_;      // Of a value of the counter to one that it has not passed.
  ArenaVector<const Node*> first_accesses_;
};

bool unroll(Graph& graph, const Loop& loop, int64_t copies, int64_t strip_length) {
  const std::optional<Counter> counter = loop.is_innermost(graph) ? Counter::of(loop) : std::nullopt;
  if (!counter || loop.header->is_cold || std::abs(counter->step) > longest_step) return false;
  if (!LoopCopier::can_copy(graph, loop)) return false;
  Unroller(graph, loop, *counter).unroll(copies, strip_length);
  order_blocks(graph);
  return true;
}

}  // namespace

bool mine_strips(Graph& graph, const Loop& loop, int64_t strip_length) { return unroll(graph, loop, 1, strip_length); }

bool unroll_loops(Graph& graph) {
  ArenaVector<Block*> headers(graph.arena);
  for_each_loop(graph, [&](const Loop& loop) { headers.push_back(loop.header); });
  bool has_changed = false;
  for (Block* header : headers) {
    const std::optional<Loop> loop = Loop::of(*header);
    const int64_t copies = loop ? choose_copies(graph, *loop) : 1;
    if (copies > 1) has_changed |= unroll(graph, *loop, copies, flags.strip_length);
  }
  return has_changed;
}

}  // namespace carafe::compiler
