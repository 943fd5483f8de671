#include "compiler/pipeline.h"

#include <memory>

#include "base/flags.h"
#include "base/os.h"
#include "compiler/back_end.h"
#include "compiler/builder/graph_builder.h"
#include "compiler/ir/explainer.h"
#include "compiler/ir/text.h"
#include "compiler/ir/validator.h"
#include "compiler/llvm/llvm_loops.h"
#include "compiler/llvm/llvm_method.h"
#include "compiler/passes/passes.h"

namespace carafe::compiler {
namespace {

#define X(name) name,
enum class Phase : uint8_t { build_graph, CARAFE_PASSES(X) llvm, generate_code };
#undef X
#define X(name) #name,
constexpr std::string_view phase_names[] = {"build_graph", CARAFE_PASSES(X) "llvm", "generate_code"};
#undef X

constexpr int most_unswitched = 3;

struct Statistics {
  std::atomic<int64_t> phase_nanos[std::size(phase_names)];
  std::atomic<int64_t> nanos;
  std::atomic<int64_t> methods;
  std::atomic<int64_t> parsed_bytes;
  std::atomic<int64_t> generated_bytes;
};

constexpr std::string_view tier_names[] = {"Tier 1", "Tier 2", "Tier 3", "C2"};
Statistics statistics[std::size(tier_names)];

Statistics& statistics_of(Tier tier) { return statistics[static_cast<int>(tier) - static_cast<int>(Tier::plain)]; }

// Adds the time for which it lives to a total.
class Stopwatch {
 public:
  explicit Stopwatch(std::atomic<int64_t>& total)
      : total_(total), start_(flags.print_compile_time ? os::monotonic_nanos() : 0) {}
  Stopwatch(const Stopwatch&) = delete;
  ~Stopwatch() {
    if (flags.print_compile_time) total_ += os::monotonic_nanos() - start_;
  }

 private:
  std::atomic<int64_t>& total_;
  int64_t start_;
};

#define RUN(pass) run(Phase::pass, [](Graph& graph) { return pass(graph); })

class Pipeline {
 public:
  explicit Pipeline(const CompileTask& task) : task_(task), statistics_(statistics_of(task.tier)) {}

  Compilation compile(VmQuery& vm) {
    Compilation result;
    if (task_.explanation) explainer_ = std::make_unique<Explainer>(*task_.explanation);
    const BuiltGraph built = timed(
        Phase::build_graph, [&] { return build_graph(arena_, vm, task_, result.gates, limits_, explainer_.get()); });
    result.refusal = built.refusal;
    result.wants_profile = built.lacks_profile && task_.may_ask_for_profile;
    if (!built.graph || result.wants_profile) return result;
    graph_ = built.graph;
    timed(Phase::order_blocks, [&] { order_blocks(*graph_); });
    optimize();
    if (limits_.are_exceeded()) return {.refusal = limits_.refusal()};
    result.has_llvm_code = is_all_for_llvm() || !graph_->llvm_loops.empty();
    if (llvm_failure_.empty()) {
      if (task_.needs_llvm && !result.has_llvm_code) return {.refusal = "no loop would repay LLVM"};
      generate(result.code);
    }
    if (!llvm_failure_.empty()) return {.refusal = "LLVM failed", .llvm_failure = llvm_failure_};
    if (flags.print_assembly || task_.prints_assembly) print("{}\n{}", heading(), disassemble(vm, result.code));
    statistics_.methods++;
    statistics_.parsed_bytes += built.parsed_bytes;
    statistics_.generated_bytes += static_cast<int64_t>(result.code.bytes.size());
    return result;
  }

 private:
  bool is_all_for_llvm() const { return task_.uses_llvm && flags.force_llvm; }

  void generate(CompiledCode& code) {
    if (!is_all_for_llvm()) return timed(Phase::generate_code, [&] { generate_code(*graph_, code); });
    llvm_failure_ = timed(Phase::llvm, [&] { return compile_method_with_llvm(*graph_, code); });
  }

  void optimize() {
    RUN(simplify_phis);
    if (graph_->has_vectors) RUN(box_vectors);
    if (graph_->gates) RUN(merge_gates);
    RUN(expand_divisions);
    if (RUN(thread_jumps)) RUN(simplify_phis);
    fold();
    if (graph_->is_optimizing) optimize_objects_and_loops();
    RUN(remove_dead_code);
    RUN(convert_diamonds);
    RUN(merge_blocks);
    if (graph_->is_optimizing) optimize_final_blocks();
    RUN(elide_barriers);
  }

  void fold() {
    RUN(number_values);
    if (RUN(eliminate_checks)) RUN(simplify_phis);
  }

  void optimize_objects_and_loops() {
    if (explainer_) explainer_->list_objects();
    if (flags.do_escape_analysis && flags.eliminate_allocations) optimize_objects();
    if (explainer_) explainer_->judge_removed_locks();
    if (has_loops_to_optimize()) {
      if (graph_->is_osr() && RUN(separate_loops)) RUN(simplify_phis);
      RUN(remove_dead_code);
      RUN(remove_empty_loops);
      if (RUN(hoist_invariants)) RUN(simplify_phis);
      fold();
      for (int count = 0; count < most_unswitched && RUN(unswitch_loops); count++) {
        RUN(simplify_phis);
        if (RUN(hoist_invariants)) RUN(simplify_phis);
        fold();
      }
      if (RUN(count_long_loops)) fold();
      RUN(predicate_loops);
      RUN(number_values);
    }
    RUN(drop_checkpoints);
  }

  // An array that only a replaced object held is free to go to the stack afterwards.
  void optimize_objects() {
    RUN(move_arrays_to_stack);
    if (!RUN(replace_scalars)) return;
    RUN(simplify_phis);
    fold();
    RUN(move_arrays_to_stack);
  }

  void give_loops_to_llvm() {
    run(Phase::llvm, [&](Graph& graph) {
      llvm_failure_ = compile_loops_with_llvm(graph);
      if (!llvm_failure_.empty()) order_blocks(graph);
      return true;
    });
    RUN(remove_dead_code);
    RUN(merge_blocks);
  }

  void optimize_final_blocks() {
    if (task_.uses_llvm && !graph_->has_vectors && has_loops_to_optimize()) give_loops_to_llvm();
    if (has_loops_to_optimize()) {
      const bool has_vectorized = flags.vectorize_loops && !is_all_for_llvm() && RUN(vectorize_loops);
      if (RUN(unroll_loops) || has_vectorized) {
        RUN(simplify_phis);
        RUN(merge_blocks);
        RUN(number_values);
        RUN(remove_dead_code);
      }
    }
    if (flags.eliminate_locks && RUN(coarsen_locks)) RUN(number_values);
    if (RUN(eliminate_stores)) RUN(remove_dead_code);
    if (explainer_) explainer_->judge_objects();
  }

  // Changing one loop takes time in proportion to the whole graph.
  bool has_loops_to_optimize() const {
    constexpr int64_t most_work = 2'000'000;
    const int64_t loops = std::ranges::count(graph_->blocks, true, &Block::is_loop_header);
    return loops > 0 && loops * graph_->node_count() <= most_work;
  }

  // Beyond the limits it does nothing, as there will be no code.
  bool run(Phase phase, FunctionRef<bool(Graph&)> pass) {
    if (graph_->is_optimizing ? limits_.are_exceeded() : limits_.are_exceeded_on_growth()) return false;
    const bool has_changed = timed(phase, [&] { return pass(*graph_); });
    const std::string_view name = phase_names[static_cast<int>(phase)];
    if (prints_after(name)) print("{} after {}\n{}", heading(), name, to_text(*graph_));
    if (flags.verify_ir) {
      const std::string fault = find_fault(*graph_);
      if (!fault.empty()) fatal("The IR is invalid after {}: {}\n{}", name, fault, to_text(*graph_));
    }
    return has_changed;
  }

  bool prints_after(std::string_view pass) const {
    const std::vector<std::string>& chosen = flags.print_ir_after;
    return (flags.print_ir || task_.prints_ir) && (chosen.empty() || std::ranges::count(chosen, pass) != 0);
  }

  std::string heading() const {
    return format("; {}{} in tier {}", method_text(graph_->vm, graph_->method),
                  graph_->is_osr() ? format(" @ {}", graph_->osr_bci) : "", static_cast<int>(task_.tier));
  }

  template <typename Work>
  auto timed(Phase phase, Work work) -> decltype(work()) {
    const Stopwatch stopwatch(statistics_.phase_nanos[static_cast<int>(phase)]);
    return work();
  }

  const CompileTask& task_;
  Statistics& statistics_;
  Arena arena_;
  Limits limits_{arena_};
  Graph* graph_ = nullptr;
  std::string llvm_failure_;
  std::unique_ptr<Explainer> explainer_;
};

}  // namespace

Compilation compile(VmQuery& vm, const CompileTask& task) {
  const Stopwatch stopwatch(statistics_of(task.tier).nanos);
  return Pipeline(task).compile(vm);
}

// As HotSpot does, this counts the bytecode of a method and of all that is inlined into it.
void print_phase_times() {
  for (size_t index = 0; const Statistics& tier : statistics) {
    const double seconds = static_cast<double>(tier.nanos) / 1e9;
    print("{} {{speed: {:.0f} bytes/s; {:.3f} s, {} bytes, {} methods; machine code: {} bytes}}\n", tier_names[index++],
          seconds == 0 ? 0 : static_cast<double>(tier.parsed_bytes) / seconds, seconds, tier.parsed_bytes.load(),
          tier.methods.load(), tier.generated_bytes.load());
  }
  print("{:<22}{:>9}{:>9}{:>9}{:>9}\n", "Milliseconds in tier", 1, 2, 3, 4);
  for (size_t phase = 0; phase < std::size(phase_names); phase++) {
    std::string row = format("{:<22}", phase_names[phase]);
    for (const Statistics& tier : statistics)
      row += format("{:9.1f}", static_cast<double>(tier.phase_nanos[phase]) / 1e6);
    print("{}\n", row);
  }
}

}  // namespace carafe::compiler
