// The parser's walk over blocks and edges, and the states that it records.

#include "compiler/builder/parser.h"

#include "compiler/ir/vector_boxes.h"

namespace carafe::compiler {
namespace {

constexpr std::string_view unbalanced = "its monitors are not balanced";
// Hundreds of bytes of its methods come to one instruction, so they count for less against the budgets of inlining.
constexpr uint32_t vector_api_discount = 16;

}  // namespace

Parser::Parser(Build& build, MethodId method, const MethodAnalysis& analysis, Parser* caller, float frequency)
    : emit(build.emit),
      graph(emit.graph),
      vm(graph.vm),
      build_(build),
      caller_(caller),
      method_(method),
      facts_(vm.facts(method)),
      analysis_(analysis),
      local_count_(facts_.code().max_locals()),
      depth_(caller ? caller->depth_ + (facts_.has_hint(hint_force_inline) ? 0 : 1) : 0),
      profile_(emit, build.task, method, caller ? &caller->profile_ : nullptr, caller ? caller->bci_ : 0, frequency),
      frame_{.slots = graph.arena.make_array<Node*>(local_count_ + facts_.code().max_stack() + 1), .top = local_count_},
      block_(analysis.flow.reverse_post_order().front()),
      targets_(graph.arena.make_array<Target*>(analysis.flow.reverse_post_order().size())),
      pending_(graph.arena, targets_.size()),
      thrown_(graph.arena),
      returns_(graph.arena),
      unwinds_(graph.arena) {
  const bool is_forced = caller && facts_.has_hint(hint_force_inline);
  const bool folds_away = is_forced && vm.glance_at(facts_.holder).name.starts_with(vector_package);
  const uint32_t size = facts_.code().length() / (folds_away ? vector_api_discount : 1);
  build.parsed_bytes += size;
  if (is_forced) build.forced_bytes += size;
}

void Parser::parse_from_start() {
  ArenaVector<Node*> arguments(graph.arena);
  auto add_parameter = [&](Type type) {
    Node* parameter = graph.make(Op::parameter, type);
    parameter->index = arguments.size();
    arguments.push_back(emit.add(parameter));
  };
  if (!facts_.is_static()) add_parameter(Type::instance(facts_.holder, true));
  for (std::string_view parameter : Parameters(facts_.descriptor)) add_parameter(declared_type(method_, parameter));
  enter(arguments);
  parse_blocks();
  leave();
}

void Parser::parse_from_loop(uint32_t bci, uint32_t lock_count) {
  if (lock_count == 0 && facts_.is_synchronized()) return refuse(unbalanced);
  bci_ = bci;
  frame_.lock_count = lock_count;
  for (uint32_t local = 0; local < local_count_; local++) {
    if (!analysis_.live_in(*block_).contains(local)) continue;
    BasicType type = analysis_.type_of_local(*block_, local, graph.arena);
    if (type == BasicType::void_) continue;
    local += slots_of(type) - 1;
    Node* value = graph.make(Op::osr_local, kind_of(type));
    value->index = local;
    frame_.slots[local] = emit.add(value);
  }
  count_entry();
  parse_blocks();
  leave();
}

Node* Parser::parse_inlined(Arguments arguments) {
  enter(arguments);
  parse_blocks();
  return leave();
}

void Parser::enter(Arguments arguments) {
  const BitSet& live = analysis_.live_in(*block_);
  for (uint32_t local = 0; Node* argument : arguments) {
    if (takes_two_slots(argument->kind())) local++;
    if (live.contains(local)) frame_.slots[local] = argument;
    local++;
  }
  if (facts_.is_synchronized()) {
    enter_monitor(facts_.is_static() ? graph.object(vm.mirror_of(facts_.holder)) : arguments.front(), 0);
  }
  count_entry();
}

// Ends the paths that throw, and goes on with those that return.
Node* Parser::leave() {
  if (build_.is_abandoned) return emit.join({});
  if (Node* exception = emit.join(unwinds_)) {
    if (facts_.is_synchronized()) emit.add(Op::monitor_exit);
    caller_ ? caller_->throw_here(exception) : emit.end(graph.make(Op::unwind, {}, {exception}));
  }
  Node* result = graph.has_vectors ? join_returns_with_vectors() : emit.join(returns_);
  // With one exit for all returns, a caller that locks again may keep the monitor.
  if (facts_.is_synchronized()) emit.add(Op::monitor_exit);
  return result;
}

void Parser::parse_return(Node* value) {
  if (frame_.lock_count != (facts_.is_synchronized() ? 1 : 0)) return refuse(unbalanced);
  if (value) value = emit.narrow(facts_.result_type, value);
  return_bci_ = bci_;
  if (caller_) return returns_.push_back({std::exchange(emit.block, nullptr), value});
  if (facts_.is_synchronized()) emit.add(Op::monitor_exit);
  emit.end(graph.make(Op::return_, {}, Arguments(&value, value ? 1 : 0)));
}

void Parser::refuse(std::string_view why) {
  build_.notes_on(method_).refusal = why;
  build_.is_abandoned = true;
  emit.block = nullptr;
}

void Parser::parse_blocks() {
  const BasicBlock& first = *std::exchange(block_, nullptr);
  if (targets_.size() == 1 && !first.is_loop_header) return parse_block(first);
  flow_to(first);
  parse_up_to(UINT32_MAX);
}

void Parser::parse_up_to(uint32_t last_order) {
  std::span<uint64_t> words = pending_.words();
  while (!build_.is_abandoned) {
    auto word = std::find_if(words.begin(), words.end(), [](uint64_t bits) { return bits != 0; });
    if (word == words.end()) return;
    size_t order = ((word - words.begin()) * 64) + std::countr_zero(*word);
    if (order > last_order) return;
    pending_.remove(order);
    const BasicBlock& block = *analysis_.flow.reverse_post_order()[order];
    Target& target = *targets_[order];
    graph.has_vectors ? merge_with_vectors(target.edges, block) : merge(target.edges);
    if (build_.is_abandoned) return;
    bool is_irregular = build_.notes_on(method_).has_irregular_loops;
    if (block.is_loop_header && target.stage == Stage::waiting && !is_irregular && analysis_.is_worth_peeling(block)) {
      peel_loop(block, target);
      continue;
    }
    target.stage = Stage::parsed;
    if (block.is_loop_header || is_irregular) open_loop(block, target);
    parse_block(block);
  }
}

// The first iteration gets a copy of the loop's blocks. It dominates the loop proper, so that the passes find there
// whatever loads and checks do not change from one iteration to the next.
void Parser::peel_loop(const BasicBlock& header, Target& target) {
  uint32_t last = analysis_.last_of_loop(header);
  target.stage = Stage::peeling;
  target.edges.clear();
  parse_block(header);
  parse_up_to(last);
  std::fill(targets_.begin() + header.order + 1, targets_.begin() + last + 1, nullptr);
  target.stage = Stage::peeled;
  if (!target.edges.empty()) pending_.add(header.order);
}

void Parser::parse_block(const BasicBlock& block) {
  block_ = &block;
  if (build_.limits.are_exceeded_on_growth()) return refuse(build_.limits.refusal());
  if (emit.is_reachable() && emit.block->nodes.empty() && emit.block->predecessors.size() == 1 && !block.is_loop_header)
    checkpoint(block.start);
  if (needs_gate_place()) place_gate(make_state(block.start, frame_.top, Resume::before));
  if (build_.task.stress_counter != 0) count_down_stress(block.start);
  Bytes code = facts_.code().instructions();
  for (next_bci_ = block.start; next_bci_ < block.end && emit.is_reachable();) {
    Instruction instruction(code, next_bci_);
    bci_ = std::exchange(next_bci_, instruction.next_bci());
    top_before_ = frame_.top;
    state_before_ = state_after_ = nullptr;
    parse_instruction(instruction);
  }
  if (emit.is_reachable()) block.successors.empty() ? refuse("it runs off its end") : flow_to(*block.successors[0]);
  dispatch_exceptions();
  fill_gate();
}

Parser::Frame Parser::copy_of(const Frame& frame) const {
  Frame copy = frame;
  copy.slots = graph.arena.make_array<Node*>(frame.slots.size());
  std::copy_n(frame.slots.begin(), frame.top, copy.slots.begin());
  return copy;
}

Parser::Target& Parser::target_of(const BasicBlock& block) {
  Target*& target = targets_[block.order];
  if (!target) target = graph.arena.make<Target>(graph.arena);
  return *target;
}

void Parser::merge(std::span<const Edge> edges) {
  frame_ = edges.front().frame;
  emit.block = edges.front().block;
  if (edges.size() == 1) return;

  std::span<Emitter::Arrival> arrivals = graph.arena.make_array<Emitter::Arrival>(edges.size());
  for (size_t i = 0; i < edges.size(); i++) {
    const Frame& other = edges[i].frame;
    if (other.lock_count != frame_.lock_count) return refuse(unbalanced);
    if (other.top != frame_.top) return refuse("its stack depths disagree");
    if (other.newest_lock != frame_.newest_lock) frame_.newest_lock = nullptr;
    arrivals[i].block = edges[i].block;
  }
  emit.join(arrivals);
  std::span<Node*> values = graph.arena.make_array<Node*>(edges.size());
  for (uint32_t slot = 0; slot < frame_.top; slot++) {
    if (!frame_.slots[slot]) continue;
    for (size_t i = 0; i < edges.size(); i++) values[i] = edges[i].frame.slots[slot];
    frame_.slots[slot] = emit.merge_values(values);
  }
}

void Parser::open_loop(const BasicBlock& block, Target& target) {
  bool is_irregular = build_.notes_on(method_).has_irregular_loops;
  BitSet written = is_irregular ? BitSet() : analysis_.written_in_loop(block, graph.arena);
  const std::span<const VectorClass*> vectors = unbox_before_loop(block, written);
  target.header = graph.add_block();
  emit.jump(*target.header);
  emit.block = target.header;
  for (uint32_t slot = 0; slot < frame_.top; slot++) {
    Node*& value = frame_.slots[slot];
    if (!value || (!is_irregular && slot < local_count_ && !written.contains(slot))) continue;
    value = graph.make(Op::phi, value->kind(), {value});
    value->block = target.header;
    target.header->phis.push_back(value);
  }
  if (!vectors.empty()) box_slots(vectors, block.start);
  frame_.newest_lock = nullptr;
  target.header_frame = copy_of(frame_);
}

void Parser::close_loop(const BasicBlock& block, Target& target) {
  const Frame& expected = target.header_frame;
  bool is_regular = target.header != nullptr;
  if (is_regular && expected.lock_count != frame_.lock_count) return refuse(unbalanced);
  if (graph.has_vectors && is_regular && !unbox_for_next_round(block, target)) return;
  for (uint32_t slot = 0; slot < expected.top; slot++) {
    Node* known = expected.slots[slot];
    if (!known) continue;
    if (known->op == Op::vector_box && known->block == target.header) known = known->input(0);
    Node* value = frame_.slots[slot];
    if (slot >= frame_.top || !value || value->kind() != known->kind()) return refuse("its types disagree");
    if (known->op == Op::phi && known->block == target.header) {
      graph.add_input(*known, value);
    } else {
      is_regular &= refines(value, known);
    }
  }
  if (is_regular) return emit.jump(*target.header);
  build_.notes_on(method_).has_irregular_loops = true;
  build_.is_abandoned = true;
  emit.block = nullptr;
}

// Leaves `frame_` as it is, for the instruction's other edges.
void Parser::flow_to(const BasicBlock& block) {
  if (!emit.is_reachable()) return;
  Frame original = std::exchange(frame_, copy_of(frame_));
  const BitSet& live = analysis_.live_in(block);
  for (uint32_t local = 0; local < local_count_; local++) {
    if (!live.contains(local)) frame_.slots[local] = nullptr;
  }
  Target& target = target_of(block);
  if (block_ && block.order <= block_->order && target.stage != Stage::peeling) poll(block);
  if (target.stage == Stage::parsed) {
    close_loop(block, target);
  } else {
    target.edges.push_back({std::exchange(emit.block, nullptr), frame_});
    if (target.stage != Stage::peeling) pending_.add(block.order);
  }
  frame_ = original;
}

void Parser::flow_along(Block* from, const BasicBlock& block) {
  emit.block = build_.is_abandoned ? nullptr : from;
  flow_to(block);
}

void Parser::parse_switch(const Instruction& instruction) {
  Node* key = pop(Kind::i32);
  const BasicBlock& fallback = analysis_.flow.block_at(instruction.default_target());
  ArenaVector<const BasicBlock*> targets(1, &fallback, graph.arena);
  ArenaVector<SwitchCase> cases(graph.arena);
  std::span<uint32_t> positions = graph.arena.make_array<uint32_t>(targets_.size());
  for (uint32_t i = 0; i < instruction.case_count(); i++) {
    int32_t value = instruction.case_key(i);
    if (value < key->type.low || value > key->type.high) continue;
    const BasicBlock& target = analysis_.flow.block_at(instruction.case_target(i));
    if (key->is_number()) return flow_to(target);
    if (&target == &fallback) continue;
    if (positions[target.order] == 0) {
      positions[target.order] = targets.size();
      targets.push_back(&target);
    }
    cases.push_back({value, positions[target.order]});
  }
  if (cases.empty()) return flow_to(fallback);

  Block& from = *emit.block;
  Node* node = graph.make(Op::switch_, {}, {key});
  node->cases = {graph.arena.copy(cases).data(), static_cast<uint32_t>(cases.size())};
  emit.end(node);
  leave_switch(from, targets);
}

void Parser::checkpoint(uint32_t bci) {
  if (!graph.is_optimizing && !graph.has_vectors) return;
  Node* node = graph.make(Op::checkpoint, {});
  node->state = make_state(bci, frame_.top, Resume::before);
  node->reason = Reason::speculation;
  emit.add(node);
}

void Parser::poll(const BasicBlock& header) {
  count_round(header);
  Node* node = graph.make(Op::poll, {});
  node->state = make_state(header.start, frame_.top, Resume::before);
  node->deoptimizes_on_throw = true;
  emit.add(node);
}

FrameState* Parser::make_state(uint32_t bci, uint32_t top, Resume resume) {
  return graph.arena.make<FrameState>(FrameState{.caller = caller_ ? caller_->state_after() : nullptr,
                                                 .method = method_,
                                                 .bci = static_cast<uint16_t>(bci),
                                                 .resume = resume,
                                                 .local_count = static_cast<uint16_t>(local_count_),
                                                 .lock_count = static_cast<uint16_t>(frame_.lock_count),
                                                 .slots = graph.arena.copy(frame_.slots.first(top))});
}

FrameState* Parser::state_before() {
  if (!state_before_) state_before_ = make_state(bci_, top_before_, Resume::before);
  return state_before_;
}

FrameState* Parser::state_after() {
  if (!state_after_) state_after_ = make_state(bci_, frame_.top, Resume::after);
  return state_after_;
}

}  // namespace carafe::compiler
