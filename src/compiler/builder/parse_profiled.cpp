// What the parser does with profiles: counting towards the next tier, leaving out the paths that were never taken, and
// testing for the classes that were seen.

#include <tuple>

#include "compiler/builder/parser.h"

namespace carafe::compiler {
namespace {

// Fewer runs of a site than this say nothing about what it never does.
constexpr uint32_t least_evidence = 10;
// Of a call's receivers, the share that a class needs for a test of its own, if there are others besides.
constexpr float least_share = 0.25F;
constexpr float hot_frequency = 0.3F;
constexpr float frequency_in_loop = 4;
// A call counts for as much as this many loop iterations.
constexpr int32_t call_weight = 4;
// In a loop that would otherwise take a whole profile for itself.
constexpr int32_t rounds_for_price_of_one = 64;

// Whether x % 8 is zero does not depend on the sign, which is what makes a remainder slow.
Test with_mask_for_remainder(Emitter& emit, Test test) {
  const Node& left = *test.a;
  if (left.op != Op::remainder || tests_order(test.condition) || !test.b->is_number(0)) return test;
  const Node& divisor = *left.input(1);
  if (divisor.is_number() && divisor.bits > 0 && std::has_single_bit(static_cast<uint64_t>(divisor.bits))) {
    test.a = emit(Op::bit_and, left.input(0), emit.graph.number(left.kind(), divisor.bits - 1));
  }
  return test;
}

// Of a branch's first edge; zero if it has never run.
float probability_from(const Counts& counts) {
  const uint64_t total = uint64_t{counts[0]} + counts[1];
  return total == 0 ? 0 : (static_cast<float>(counts[0]) + 0.5F) / (static_cast<float>(total) + 1);
}

}  // namespace

void Parser::count_entry() {
  profile_.count(0, Counted::entries);
  if (!caller_ && !graph.is_osr()) spend_budget(0, call_weight);
  if (!profile_.has_counts() && targets_.size() > 1 && profile_.frequency() >= hot_frequency)
    build_.lacks_profile = true;
}

void Parser::spend_budget(uint32_t bci, int32_t amount) {
  Tier tier = build_.task.tier;
  if (tier != Tier::counting && tier != Tier::profiling) return;
  Node* node = graph.make(Op::spend, {});
  node->index = amount;
  node->reason = Reason::hot;
  node->state = make_state(bci, frame_.top, Resume::before);
  emit.add(node);
}

// The bci of the loop's test, if an earlier profile ran out before that ever failed, and so never saw a later loop.
// That may be in a method that is called later.
std::optional<uint32_t> Parser::test_before_unseen_loop(const BasicBlock& header) const {
  if (build_.task.tier != Tier::profiling || graph.is_osr() || header.successors.size() != 2) return std::nullopt;
  auto may_loop_later = [&](const BasicBlock* block) {
    if (block->start <= bci_) return false;
    if (block->is_loop_header) return true;
    if (analysis_.is_in_loop(*block)) return false;
    const Bytes code = facts_.code().instructions();
    for (uint32_t bci = block->start; bci <= block->last; bci = Instruction(code, bci).next_bci()) {
      if (Instruction(code, bci).is_invoke()) return true;
    }
    return false;
  };
  if (std::ranges::none_of(analysis_.flow.reverse_post_order(), may_loop_later)) return std::nullopt;
  // A comparison of longs or floats is parsed together with the branch that follows it.
  for (const uint32_t bci : {header.last, header.last - 1}) {
    if (bci >= header.start && bci <= header.last && vm.has_trapped(method_, bci, Reason::unreached)) return bci;
  }
  return std::nullopt;
}

void Parser::count_round(const BasicBlock& header) {
  const std::optional<uint32_t> test = test_before_unseen_loop(header);
  if (!test) return spend_budget(header.start, 1);
  Node* phase = emit(Op::bit_and, profile_.runs_of_branch(*test), graph.i32(rounds_for_price_of_one - 1));
  auto spend = [&]() -> Node* {
    spend_budget(header.start, 1);
    return nullptr;
  };
  emit.choose({Condition::equal, phase, graph.i32(0)}, spend, [] { return nullptr; });
}

void Parser::count_down_stress(uint32_t bci) {
  Node* node = graph.make(Op::guard, {}, {add_to_counter(emit, build_.task.stress_counter, -1), graph.i32(0)});
  node->condition = Condition::greater_equal;
  node->reason = Reason::stress;
  node->state = make_state(bci, frame_.top, Resume::before);
  emit.add(node);
}

bool Parser::may_prune(uint64_t evidence) const {
  return graph.is_optimizing && evidence >= least_evidence && !has_trapped(Reason::unreached);
}

// If the test fails, it is known what the flag that it tests is. The state then need not keep the flag, which would
// have to be worked out beside the guard.
void Parser::settle_flag_for_trap(const Test& test) {
  if (test.a->op != Op::compare || !test.b->is_number(0) || tests_order(test.condition)) return;
  state_before_ = make_state(bci_, top_before_, Resume::before);
  std::ranges::replace(state_before_->slots, test.a, graph.i32(test.condition == Condition::equal ? 1 : 0));
}

void Parser::branch(Test test) {
  if (block_->successors.size() != 2) return refuse("it runs off its end");
  test = with_mask_for_remainder(emit, test);
  Counts counts = profile_.counts_at(bci_, Counted::branch);
  uint64_t total = uint64_t{counts[0]} + counts[1];
  Test falls_through = !test;
  bool is_one_sided = (counts[0] == 0 || counts[1] == 0) && may_prune(total) && !decide(graph, falls_through);
  // The test of a loop stays a branch, which is where the passes look for it.
  bool tests_loop = block_->is_loop_header || block_->successors[1]->order <= block_->order;
  if (is_one_sided && !tests_loop) {
    const Test expected = counts[0] == 0 ? test : !test;
    settle_flag_for_trap(expected);
    guard(expected, Reason::unreached);
    return flow_to(*block_->successors[counts[0] == 0 ? 1 : 0]);
  }
  auto [first, second] = emit.branch(falls_through, probability_from(counts));
  for (size_t edge = 0; Block* block : {first, second}) {
    emit.block = build_.is_abandoned ? nullptr : block;
    profile_.count(bci_, Counted::branch, edge);
    is_one_sided&& counts[edge] == 0 ? trap(Reason::unreached) : flow_to(*block_->successors[edge]);
    edge++;
  }
}

void Parser::take_shortcut(Test applies, FunctionRef<void()> shortcut, FunctionRef<void()> general) {
  const Counts counts = profile_.counts_at(bci_, Counted::branch);
  if (counts[0] == 0 && counts[1] != 0 && graph.is_optimizing) return general();
  if (counts[1] == 0 && may_prune(counts[0])) {
    guard(applies, Reason::unreached);
    return shortcut();
  }
  auto counted = [&](size_t edge, FunctionRef<void()> steps) -> Node* {
    profile_.count(bci_, Counted::branch, edge);
    steps();
    return nullptr;
  };
  emit.choose(
      applies, [&] { return counted(0, shortcut); }, [&] { return counted(1, general); }, probability_from(counts));
}

void Parser::leave_switch(Block& from, std::span<const BasicBlock* const> targets) {
  auto count_of = [&](const BasicBlock* target) { return profile_.counts_at(target->start, Counted::switch_edge)[0]; };
  uint64_t total = 0;
  for (const BasicBlock* target : targets) total += count_of(target);
  bool prunes = may_prune(total / targets.size());
  for (const BasicBlock* target : targets) {
    Graph::add_edge(from, *graph.add_block());
    if (total != 0) {
      from.successors.back()->switch_share = (static_cast<float>(count_of(target)) + 0.1F) / static_cast<float>(total);
    }
    emit.block = build_.is_abandoned ? nullptr : from.successors.back();
    profile_.count(target->start, Counted::switch_edge);
    prunes&& count_of(target) == 0 ? trap(Reason::unreached) : flow_to(*target);
  }
}

// The classes that are worth a test, the commonest first.
Parser::SeenClasses Parser::seen_classes(Node* object) {
  profile_.count_class(bci_, object);
  Counts counts = profile_.counts_at(bci_, Counted::classes);
  SeenClasses seen;
  uint64_t covered = 0;
  for (size_t row = 0; row < counted_classes && counts[1 + (2 * row)] != 0; row++) {
    ClassId type = build_.task.profiles->class_with_index(counts[1 + (2 * row)]);
    uint32_t count = counts[2 + (2 * row)];
    // A borrowed profile has classes that cannot occur here.
    if (type == ClassId::none || (object->type.bound != ClassId::none && !vm.is_subtype(type, object->type.bound)))
      continue;
    seen.rows[seen.count++] = {type, static_cast<float>(count) / static_cast<float>(std::max(counts[0], 1U))};
    covered += count;
  }
  std::span rows(seen.rows, seen.count);
  std::ranges::sort(rows, std::greater(), &SeenClass::share);
  seen.is_complete = covered >= counts[0] && seen.count > 0;
  if (!seen.is_complete)
    seen.count = std::ranges::count_if(rows, [](SeenClass row) { return row.share >= least_share; });
  // Code that is inlined in many places may have failed in another, where it met other classes.
  const bool has_failed = vm.has_trapped(graph.method, inlined_site(*facts_.info, bci_), Reason::speculation);
  seen.is_complete &= graph.is_optimizing && counts[0] >= least_evidence && !has_failed;
  return seen;
}

// A test for an interface or an array searches a list, which a test for the one class that was seen does not.
Node* Parser::speculate_on_class(Node* object, ClassId wanted) {
  const ClassFacts& facts = vm.facts(wanted);
  Test test{Condition::castable, object, graph.class_pointer(wanted)};
  if (facts.display_slot != Class::display_depth || facts.is_leaf || decide(graph, test)) return object;
  SeenClasses seen = seen_classes(object);
  if (!seen.is_complete || seen.count != 1) return object;
  guard({Condition::not_equal, object, graph.null()}, Reason::speculation);
  guard({Condition::exact, object, graph.class_pointer(seen.rows[0].type)}, Reason::speculation);
  return refine_everywhere(object, Type::instance(seen.rows[0].type, true, true));
}

Node* Parser::invoke_by_profile(const CallFacts& call, std::span<Node*> arguments) {
  Node* receiver = arguments.front();
  SeenClasses seen = seen_classes(receiver);
  ArenaVector<Emitter::Arrival> arrivals(graph.arena);
  auto arrive = [&](Node* result) {
    if (emit.is_reachable()) arrivals.push_back({emit.block, result});
  };
  // The classes of a borrowed profile may be other callers'.
  if (seen.count > 1 && !profile_.has_own_counts() && profile_.frequency_at(bci_) >= frequency_in_loop)
    build_.lacks_profile = true;
  float share_left = 1;
  for (const SeenClass& row : std::span(seen.rows, seen.count)) {
    bool is_allowed = call.receiver_bound == ClassId::none || vm.is_subtype(row.type, call.receiver_bound);
    MethodId target = is_allowed ? vm.select_method(call.method, row.type) : MethodId::none;
    if (target == MethodId::none) continue;
    Test test{Condition::exact, receiver, graph.class_pointer(row.type)};
    Type exact = Type::instance(row.type, true, true);
    Block* rest = nullptr;
    if (seen.is_complete && &row == &seen.rows[seen.count - 1]) {
      guard(test, Reason::speculation);
    } else {
      std::tie(emit.block, rest) = emit.branch(test, std::clamp(row.share / share_left, 0.001F, 0.999F));
    }
    arguments.front() = arrivals.empty() && !rest ? refine_everywhere(receiver, exact) : emit.refine(receiver, exact);
    GatePlace* before_test = gate_place_;
    if (needs_gate_place()) place_gate(state_before());
    arrive(invoke_directly(target, arguments, row.share));
    fill_gate();
    gate_place_ = before_test;
    emit.block = build_.is_abandoned ? nullptr : rest;
    share_left = std::max(share_left - row.share, 0.001F);
  }
  if (emit.is_reachable()) {
    if (!profile_.has_own_counts() && share_left >= least_share && profile_.frequency() >= hot_frequency)
      build_.lacks_profile = true;
    arguments.front() = receiver;
    report_inlining(call.method, "no: it is dispatched");
    arrive(call_java(call.dispatch == Dispatch::virtual_ ? Op::call_virtual : Op::call_interface,
                     {.method = call.method, .receiver_bound = call.receiver_bound}, arguments));
  }
  return build_.is_abandoned ? emit.join({}) : emit.join(arrivals);
}

}  // namespace carafe::compiler
