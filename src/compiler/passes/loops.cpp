#include "compiler/passes/loops.h"

namespace carafe::compiler {
namespace {

// The searches for a counter in a value go down the one input of each node that varies. This bounds their depth.
bool is_shallow(const Loop& loop, const Node* value) {
  constexpr int most_steps = 32;
  for (int steps = 0; steps < most_steps; steps++) {
    if (loop.is_invariant(value) || value->op == Op::phi || value->inputs.empty()) return true;
    value = loop.is_invariant(value->input(0)) ? value->inputs.back() : value->input(0);
  }
  return false;
}

}  // namespace

std::optional<Loop> Loop::of(Block& header) {
  if (!header.heads_natural_loop() || header.predecessors.size() != 2) return std::nullopt;
  const size_t entry = header.loop_contains(*header.predecessors[0]) ? 1 : 0;
  if (header.predecessors[entry]->id >= header.id) return std::nullopt;
  return Loop{.header = &header, .preheader = header.predecessors[entry], .latch = header.predecessors[1 - entry]};
}

std::optional<int64_t> Loop::step(const Node& phi) const {
  const Node* next = this->next(phi);
  if (!is_integer(phi.kind()) || next->op != Op::add || next->input(0) != &phi || !next->input(1)->is_number()) {
    return std::nullopt;
  }
  return next->input(1)->bits;
}

bool Loop::is_innermost(const Graph& graph) const {
  return std::ranges::count(blocks(graph), true, &Block::is_loop_header) == 1;
}

int64_t Loop::size(const Graph& graph) const {
  int64_t size = 0;
  for (const Block* block : blocks(graph)) size += std::ssize(block->phis) + std::ssize(block->nodes);
  return size;
}

float Loop::expected_rounds(const Graph& graph) const {
  constexpr float many = 10000;
  float leaving = 0;
  for (const Block* block : blocks(graph)) {
    const Node& last = *block->last();
    if (last.op != Op::branch || last.probability == 0 || !always_runs(*block)) continue;
    if (!header->loop_contains(*block->successors[0])) leaving += last.probability;
    if (!header->loop_contains(*block->successors[1])) leaving += 1 - last.probability;
  }
  return 1 / std::max(leaving, 1 / many);
}

void Loop::drop_polls(const Graph& graph) const {
  for (Block* block : blocks(graph)) std::erase_if(block->nodes, [](const Node* node) { return node->op == Op::poll; });
}

void for_each_loop(Graph& graph, FunctionRef<void(const Loop&)> visit) {
  for (size_t id = graph.blocks.size(); id-- > 0;) {
    if (const std::optional<Loop> loop = Loop::of(*graph.blocks[id])) visit(*loop);
  }
}

// The jump and the checkpoint are set aside, so that they stay last.
Preheader::Preheader(Graph& graph, const Loop& loop) : Emitter(graph, loop.preheader), jump_(block->last()) {
  block->nodes.pop_back();
  if (block->nodes.empty() || block->last()->op != Op::checkpoint) return;
  checkpoint_ = block->last();
  block->nodes.pop_back();
  const FrameState& state = *checkpoint_->state;
  may_speculate_ = !graph.vm.has_trapped(state.method, state.bci, Reason::speculation);
  may_guess_ = may_speculate_ && !graph.vm.has_trapped(state.method, state.bci, Reason::unreached);
}

Preheader::~Preheader() {
  if (checkpoint_) block->nodes.push_back(checkpoint_);
  block->nodes.push_back(jump_);
}

// Where a test for the only class so far fails here, it would nearly always have failed in the loop too. That only
// says that the program was young, so it counts against the loop once it has happened a few times in this method.
Reason Preheader::reason_for(const Node& check) const {
  const bool is_speculation = check.reason == Reason::speculation || check.reason == Reason::loop_class;
  if (!is_speculation || check.op != Op::guard || check.input(1)->op != Op::class_pointer ||
      graph.vm.facts(check.input(1)->class_id).is_array()) {
    return reason_;
  }
  const FrameState& state = *checkpoint_->state;
  const uint32_t last_site = inlined_site(*graph.vm.facts(state.method).info, state.bci) + most_loop_class_failures - 1;
  return graph.vm.has_trapped(graph.method, last_site, Reason::loop_class) ? reason_ : Reason::loop_class;
}

void Preheader::take(Node& node) {
  if (node.has(effect::traps)) {
    node.state = checkpoint_->state;
    node.reason = reason_for(node);
  }
  node.block = block;
  block->nodes.push_back(&node);
}

void Preheader::guard(Test test) {
  Node* node = graph.make(Op::guard, {}, {test.a, test.b});
  node->condition = test.condition;
  take(*node);
}

std::optional<Counter> Counter::of(const Loop& loop, Kind kind) {
  for (Block* body = loop.latch; body != loop.header; body = body->dominator) {
    Block& from = *body->dominator;
    if (body->predecessors.size() != 1 || from.last()->op != Op::branch || from.loop != loop.header) continue;
    const bool holds = from.successors[0] == body;
    if (loop.header->loop_contains(*from.successors[holds ? 1 : 0])) continue;
    Test test = holds ? Test::of(*from.last()) : !Test::of(*from.last());
    if (test.a->kind() != kind) continue;
    if (loop.is_invariant(test.a)) test = {mirrored(test.condition), test.b, test.a};
    const bool tests_next = test.a->op == Op::add;
    Node* phi = tests_next ? test.a->input(0) : test.a;
    if (phi->op != Op::phi || phi->block != loop.header || !loop.is_invariant(test.b)) continue;
    const int64_t step = loop.step(*phi).value_or(0);
    const Condition rising = step > 0 ? test.condition : mirrored(test.condition);
    if (step == 0 || (rising != Condition::less && rising != Condition::less_equal)) continue;
    if (tests_next && test.a != loop.next(*phi)) continue;
    return Counter{.phi = phi,
                   .step = step,
                   .limit = test.b,
                   .reaches_limit = rising == Condition::less_equal,
                   .tests_next = tests_next,
                   .test = &from,
                   .body = body};
  }
  return std::nullopt;
}

Node* Counter::last_passing(Emitter& emit) const {
  const int64_t short_of_limit = reaches_limit ? 0 : (step > 0 ? 1 : -1);
  return emit(Op::add, emit.convert(Kind::i64, limit), emit.graph.i64(-short_of_limit - (tests_next ? step : 0)));
}

// With `tests_next`, the first step is taken untested.
bool Counter::may_wrap() const {
  const int64_t short_of_limit = reaches_limit ? 0 : 1;
  auto wraps = [&](const Type& type, int64_t margin) {
    return !fits<int32_t>(step > 0 ? type.high - margin + step : type.low + margin + step);
  };
  const Node* initial = phi->input(phi->block->loop_contains(*phi->block->predecessors[0]) ? 1 : 0);
  return wraps(limit->type, short_of_limit) || (tests_next && wraps(initial->type, 0));
}

bool Counter::is_followed_by(const Loop& loop, const Node* index) const {
  if (index == phi) return true;
  if ((index->op != Op::add && index->op != Op::subtract) || !is_shallow(loop, index)) return false;
  if (loop.is_invariant(index->input(1))) return is_followed_by(loop, index->input(0));
  return index->op == Op::add && loop.is_invariant(index->input(0)) && is_followed_by(loop, index->input(1));
}

bool Counter::is_line_of(const Loop& loop, const Node* index, bool may_scale) const {
  if (index == phi) return true;
  const bool scales = index->op == Op::multiply || (index->op == Op::shift_left && index->input(1)->is_number());
  if (scales ? !may_scale : index->op != Op::add && index->op != Op::subtract) return false;
  if (!is_shallow(loop, index)) return false;
  if (loop.is_invariant(index->input(1)))
    return !loop.is_invariant(index) && is_line_of(loop, index->input(0), may_scale && !scales);
  return loop.is_invariant(index->input(0)) && is_line_of(loop, index->input(1), may_scale && !scales);
}

std::optional<int64_t> Counter::slope_of(const Loop& loop, Node* value, FunctionRef<void(Node*)> on_widened) const {
  if (loop.is_invariant(value)) return 0;
  if (value == phi) return 1;
  if (!is_shallow(loop, value)) return std::nullopt;
  if (value->op == Op::convert && value->kind() == Kind::i64 && value->input(0)->kind() == Kind::i32) {
    on_widened(value->input(0));
    return slope_of(loop, value->input(0), on_widened);
  }
  const bool scales = (value->op == Op::multiply || value->op == Op::shift_left) && value->input(1)->is_number();
  if (!scales && value->op != Op::add && value->op != Op::subtract) return std::nullopt;
  // With one varying input to each node, the search is a path.
  const size_t side = loop.is_invariant(value->input(0)) ? 1 : 0;
  if (!loop.is_invariant(value->input(1 - side))) return std::nullopt;
  const std::optional<int64_t> inner = slope_of(loop, value->input(side), on_widened);
  if (!inner || !scales) return inner && value->op == Op::subtract && side == 1 ? -*inner : inner;
  const int64_t number = value->input(1)->bits;
  const int64_t factor = value->op == Op::multiply ? number : int64_t{1} << std::clamp<int64_t>(number, 0, 31);
  if (number < 0 && value->op == Op::shift_left) return std::nullopt;
  return fits<int16_t>(factor) && fits<int16_t>(*inner * factor) ? std::optional(*inner * factor) : std::nullopt;
}

void Counter::test_widening(Emitter& emit, const Loop& loop, Node* value, Node* low, Node* high,
                            FunctionRef<void(Test)> require) const {
  slope_of(loop, value, [&](Node* widened) {
    if (widened == phi) return;
    for (Node* count : {low, high}) {
      Node* exact = index_at(emit, loop, widened, count);
      require({Condition::equal, exact, emit.convert(Kind::i64, emit.convert(Kind::i32, exact))});
    }
  });
}

Node* Counter::index_at(Emitter& emit, const Loop& loop, Node* index, Node* count) const {
  if (loop.is_invariant(index)) return emit.convert(count->kind(), index);
  if (index == phi) return count;
  if (index->op == Op::convert) return index_at(emit, loop, index->input(0), count);
  Node* left = index_at(emit, loop, index->input(0), count);
  return emit(index->op, left,
              index->op == Op::shift_left ? index->input(1) : index_at(emit, loop, index->input(1), count));
}

void Counter::expect_rounds(float rounds) const {
  test->last()->probability = test->successors[0] == body ? 1 - (1 / rounds) : 1 / rounds;
}

}  // namespace carafe::compiler
