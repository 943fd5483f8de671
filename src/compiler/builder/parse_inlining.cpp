// Which calls are inlined. Without a profile that goes by size alone; with one, a call that runs often may be larger.

#include "base/flags.h"
#include "compiler/builder/parser.h"
#include "compiler/ir/explainer.h"
#include "compiler/ir/text.h"

namespace carafe::compiler {
namespace {

// In bytes of bytecode.
constexpr uint32_t trivial_size = 6;
constexpr uint32_t budget = 4000;
constexpr uint32_t budget_for_frequent = 2500;
constexpr uint32_t budget_for_repeated = 5000;
constexpr uint32_t budget_for_small_and_frequent = 8000;
constexpr uint32_t budget_for_forced = 30000;
// How much larger than MaxInlineSize a hot method may be that is called in a loop.
constexpr uint32_t loop_bonus = 3;
// The same for a call that the profile shows not to be rare.
constexpr uint32_t profile_bonus = 2;

// For each run of the whole code.
constexpr float rare = 0.01F;
constexpr float frequent = 0.25F;
constexpr float repeated = 2;

constexpr uint32_t max_frequent_recursion = 3;
constexpr uint32_t max_depth = 9;
constexpr uint32_t max_frequent_depth = 20;
constexpr uint32_t max_forced_depth = 100;

}  // namespace

// The reason starts with "yes" or "no".
std::string_view Parser::judge_inlining(MethodId method, Arguments arguments, float frequency) {
  const MethodFacts& callee = vm.facts(method);
  Directive directive = vm.directive_for(method);
  if (!callee.has_code()) return "no: it has no bytecode";
  if (!build_.notes_on(method).refusal.empty()) return "no: it cannot be compiled";
  if (!flags.inline_methods || directive == Directive::dont_inline || callee.has_hint(hint_dont_inline))
    return "no: that is forbidden";
  // The verifier has not yet seen the code of such a class.
  if (!vm.facts(callee.holder).is_verified) return "no: its class is not linked";

  uint32_t depth = 0;
  uint32_t recursion = 0;
  bool is_in_loop = false;
  bool must_throw = false;
  for (const Parser* scope = this; scope; scope = scope->caller_) {
    depth++;
    recursion += scope->method_ == method ? 1 : 0;
    is_in_loop |= scope->analysis_.is_in_loop(*scope->block_);
    must_throw |= scope->analysis_.must_throw(*scope->block_);
  }
  uint32_t size = callee.code().length();
  uint32_t total = build_.parsed_bytes + size;
  if (depth >= max_forced_depth || total > budget_for_forced) return "no: the compilation is at its limit";
  if (callee.has_hint(hint_compiled_lambda_form)) return "yes: it is a lambda form";
  // Stages of a pipeline are small methods that call their like.
  const bool is_small_and_frequent = size <= flags.max_inline_size && frequency >= frequent;
  if (recursion > (is_small_and_frequent ? max_frequent_recursion : 1)) return "no: it is recursive";
  if (directive == Directive::inline_ || callee.has_hint(hint_force_inline)) return "yes: that is forced";
  if (size <= trivial_size) return "yes: it is trivial";
  if (must_throw) return "no: the path throws";
  return weigh_inlining(method, size, arguments, frequency, is_in_loop);
}

// For a call that no rule has decided: whether it repays its share of the budget.
std::string_view Parser::weigh_inlining(MethodId method, uint32_t size, Arguments arguments, float frequency,
                                        bool is_in_loop) {
  // Most of what was forced folds away.
  const uint32_t total = build_.parsed_bytes + size - (build_.forced_bytes / 4 * 3);
  // Calls are met in the order of the code, so large ones must leave room for the accessors that follow them.
  const int64_t small_size = flags.max_inline_size * (frequency >= rare ? profile_bonus : 1);
  if (size <= small_size && frequency >= frequent && total <= budget_for_small_and_frequent) {
    return "yes: it is small and frequent";
  }
  if (frequency >= frequent && size <= flags.frequent_inline_size && depth_ < max_frequent_depth &&
      total <= (frequency >= repeated ? budget_for_repeated : budget_for_frequent)) {
    return "yes: the call is frequent";
  }
  Heat heat = vm.heat_of(method);
  if (heat == Heat::unused) return "no: it has never run";
  if (frequency > 0 && frequency < rare) return "no: the call is rare";
  auto is_new = [](Node* argument) {
    argument = unrefined(argument);
    return argument->op == Op::new_instance || argument->op == Op::vector_box ||
           (argument->op == Op::phi && unrefined(argument->input(0))->op == Op::new_instance);
  };
  if (build_.task.tier >= Tier::profiling && size <= flags.frequent_inline_size / 2 && total <= budget &&
      depth_ < max_frequent_depth && std::ranges::any_of(arguments, is_new)) {
    return "yes: it takes a new object, which may not escape";
  }
  if (depth_ >= max_depth) return "no: it is too deep";
  if (size > (is_in_loop && heat == Heat::hot ? flags.max_inline_size * loop_bonus : small_size))
    return "no: it is too large";
  return total <= budget ? "yes: it is small" : "no: the budget is spent";
}

// A factory's new object can stay out of the heap only if what it returns on its rare paths can too. So a small
// method whose result it returns counts as much as the factory does.
bool Parser::is_other_way_to_result(MethodId method) const {
  const Bytes code = facts_.code().instructions();
  const MethodFacts& callee = vm.facts(method);
  if (!caller_ || !callee.is_static() || !callee.has_code() || callee.code().length() > flags.max_inline_size ||
      next_bci_ >= code.size() || Instruction(code, next_bci_).code() != Bytecode::areturn) {
    return false;
  }
  for (const Instruction instruction : Instructions(code)) {
    if (instruction.code() == Bytecode::new_) return true;
  }
  return false;
}

void Parser::report_inlining(MethodId method, std::string_view verdict) const {
  if (graph.explainer) graph.explainer->begin_call(method_, bci_, method, verdict, graph.node_count());
  if (!flags.print_inlining) return;
  int indent = 16;
  for (const Parser* scope = this; scope; scope = scope->caller_) indent += 2;
  print("{:{}}@ {} {}   {}\n", "", indent, bci_, method_text(vm, method), verdict);
}

std::optional<Node*> Parser::try_to_inline(MethodId method, Arguments arguments, float share) {
  float frequency = profile_.frequency_at(bci_) * share;
  if (frequency > 0 && is_other_way_to_result(method))
    frequency = std::max(frequency, std::min(profile_.frequency(), 1.0F));
  std::string_view verdict = judge_inlining(method, arguments, frequency);
  const MethodAnalysis*& analysis = build_.notes_on(method).analysis;
  if (verdict.starts_with("yes")) {
    if (!analysis) analysis = graph.arena.make<MethodAnalysis>(vm.facts(method), graph.arena);
    if (analysis->flow.has_subroutines()) verdict = "no: it has subroutines";
  }
  report_inlining(method, verdict);
  if (verdict.starts_with("no")) return std::nullopt;
  fill_gate();
  Node* result = Parser(build_, method, *analysis, this, frequency).parse_inlined(arguments);
  if (graph.explainer) graph.explainer->end_call();
  return result;
}

}  // namespace carafe::compiler
