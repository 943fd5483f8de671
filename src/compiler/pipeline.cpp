#include "compiler/pipeline.h"

#include "base/flags.h"
#include "base/os.h"
#include "compiler/back_end.h"
#include "compiler/ir/text.h"
#include "compiler/ir/validator.h"
#include "compiler/passes/passes.h"

namespace carafe::compiler {
namespace {

#define X(name) name,
enum class Phase : uint8_t { build_graph, CARAFE_PASSES(X) generate_code };
#undef X
#define X(name) #name,
constexpr std::string_view phase_names[] = {"build_graph", CARAFE_PASSES(X) "generate_code"};
#undef X

std::atomic<int64_t> phase_nanos[std::size(phase_names)];
std::atomic<int64_t> compilation_count;
std::atomic<int64_t> parsed_bytes;
std::atomic<int64_t> generated_bytes;

template <typename Work>
auto timed(Phase phase, Work work) {
  if (!flags.print_compile_time) return work();
  int64_t start = os::monotonic_nanos();
  auto result = work();
  phase_nanos[static_cast<int>(phase)] += os::monotonic_nanos() - start;
  return result;
}

bool run_pass(Phase phase, bool (*pass)(Graph&), Graph& graph) {
  bool has_changed_edges = timed(phase, [&] { return pass(graph); });
  std::string_view name = phase_names[static_cast<int>(phase)];
  if (flags.print_ir) print("; {} after {}\n{}", method_text(graph.vm, graph.method), name, to_text(graph));
  if (flags.verify_ir) {
    std::string fault = find_fault(graph);
    if (!fault.empty()) fatal("The IR is invalid after {}: {}\n{}", name, fault, to_text(graph));
  }
  return has_changed_edges;
}

#define RUN(pass) run_pass(Phase::pass, pass, graph)

void fold(Graph& graph) {
  RUN(number_values);
  if (RUN(eliminate_checks)) RUN(simplify_phis);
}

void optimize_objects_and_loops(Graph& graph) {
  if (flags.do_escape_analysis && flags.eliminate_allocations && RUN(replace_scalars)) {
    RUN(simplify_phis);
    fold(graph);
  }
  if (std::ranges::any_of(graph.blocks, &Block::is_loop_header)) {
    if (graph.is_osr() && RUN(separate_loops)) RUN(simplify_phis);
    RUN(remove_dead_code);
    RUN(remove_empty_loops);
    RUN(hoist_invariants);
    fold(graph);
    RUN(predicate_loops);
    RUN(number_values);
  }
  RUN(drop_checkpoints);
}

void optimize(Graph& graph) {
  if (graph.gates) RUN(merge_gates);
  RUN(simplify_phis);
  RUN(expand_divisions);
  if (RUN(thread_jumps)) RUN(simplify_phis);
  fold(graph);
  if (graph.is_optimizing) optimize_objects_and_loops(graph);
  RUN(remove_dead_code);
  RUN(convert_diamonds);
  RUN(merge_blocks);
  RUN(elide_barriers);
}

}  // namespace

Compilation compile(VmQuery& vm, const CompileTask& task) {
  Arena arena;
  Compilation result;
  BuiltGraph built = timed(Phase::build_graph, [&] { return build_graph(arena, vm, task, result.gates); });
  result.refusal = built.refusal;
  result.wants_profile = built.lacks_profile && task.may_ask_for_profile;
  if (!built.graph || result.wants_profile) return result;
  timed(Phase::order_blocks, [&] { return order_blocks(*built.graph); });
  optimize(*built.graph);
  generated_bytes += timed(Phase::generate_code, [&] {
    generate_code(*built.graph, result.code);
    return static_cast<int64_t>(result.code.bytes.size());
  });
  parsed_bytes += built.parsed_bytes;
  compilation_count++;
  return result;
}

void print_phase_times() {
  double total_millis = 0;
  for (size_t phase = 0; phase < std::size(phase_names); phase++) {
    double millis = static_cast<double>(phase_nanos[phase]) / 1e6;
    print("{:<20}{:9.1f} ms\n", phase_names[phase], millis);
    total_millis += millis;
  }
  print("{:<20}{:9.1f} ms for {} compilations: {} bytes of bytecode with inlining, {} of machine code\n", "total",
        total_millis, compilation_count.load(), parsed_bytes.load(), generated_bytes.load());
}

}  // namespace carafe::compiler
