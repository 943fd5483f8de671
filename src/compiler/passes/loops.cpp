#include "compiler/passes/loops.h"

namespace carafe::compiler {

std::optional<Loop> Loop::of(Block& header) {
  if (!header.heads_natural_loop() || header.predecessors.size() != 2) return std::nullopt;
  const size_t entry = header.loop_contains(*header.predecessors[0]) ? 1 : 0;
  if (header.predecessors[entry]->id >= header.id) return std::nullopt;
  return Loop{.header = &header, .preheader = header.predecessors[entry], .latch = header.predecessors[1 - entry]};
}

std::optional<int64_t> Loop::step(const Node& phi) const {
  const Node* next = phi.input(header->predecessor_index(latch));
  if (!is_integer(phi.kind()) || next->op != Op::add || next->input(0) != &phi || !next->input(1)->is_number()) {
    return std::nullopt;
  }
  return next->input(1)->bits;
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
  may_speculate_ = !graph.vm.has_trapped(checkpoint_->state->method, checkpoint_->state->bci, Reason::speculation);
}

Preheader::~Preheader() {
  if (checkpoint_) block->nodes.push_back(checkpoint_);
  block->nodes.push_back(jump_);
}

void Preheader::take(Node& node) {
  if (node.has(effect::traps)) {
    node.state = checkpoint_->state;
    node.reason = Reason::speculation;
  }
  node.block = block;
  block->nodes.push_back(&node);
}

void Preheader::guard(Test test) {
  Node* node = graph.make(Op::guard, {}, {test.a, test.b});
  node->condition = test.condition;
  take(*node);
}

std::optional<Counter> Counter::of(const Loop& loop) {
  for (Block* body = loop.latch; body != loop.header; body = body->dominator) {
    const Block& from = *body->dominator;
    if (body->predecessors.size() != 1 || from.last()->op != Op::branch || from.loop != loop.header) continue;
    const bool holds = from.successors[0] == body;
    if (loop.header->loop_contains(*from.successors[holds ? 1 : 0])) continue;
    Test test = holds ? Test::of(*from.last()) : !Test::of(*from.last());
    if (test.a->kind() != Kind::i32) continue;
    if (loop.is_invariant(test.a)) test = {mirrored(test.condition), test.b, test.a};
    if (test.a->op != Op::phi || test.a->block != loop.header || !loop.is_invariant(test.b)) continue;
    const int64_t step = loop.step(*test.a).value_or(0);
    const Condition rising = step > 0 ? test.condition : mirrored(test.condition);
    if (step == 0 || (rising != Condition::less && rising != Condition::less_equal)) continue;
    return Counter{
        .phi = test.a, .step = step, .limit = test.b, .reaches_limit = rising == Condition::less_equal, .body = body};
  }
  return std::nullopt;
}

Node* Counter::bound(Emitter& emit) const {
  return emit(Op::add, emit.convert(Kind::i64, limit), emit.graph.i64(reaches_limit ? 0 : (step > 0 ? -1 : 1)));
}

bool Counter::may_wrap() const {
  const int64_t short_of_limit = reaches_limit ? 0 : 1;
  return !fits<int32_t>(step > 0 ? limit->type.high - short_of_limit + step : limit->type.low + short_of_limit + step);
}

}  // namespace carafe::compiler
