#include "compiler/builder/graph_builder.h"

#include "compiler/builder/parser.h"
#include "compiler/ir/explainer.h"

namespace carafe::compiler {

MethodNotes& Build::notes_on(MethodId method) {
  auto index = static_cast<size_t>(method);
  if (index >= notes.size()) notes.resize(index + 16);
  if (!notes[index]) notes[index] = emit.graph.arena.make<MethodNotes>();
  return *notes[index];
}

BuiltGraph build_graph(Arena& arena, VmQuery& vm, const CompileTask& task, Gates& gates, Limits& limits,
                       Explainer* explainer) {
  bool is_osr = task.osr_bci != no_osr;
  MethodAnalysis analysis(vm.facts(task.method), arena, is_osr ? std::optional<uint32_t>(task.osr_bci) : std::nullopt);
  if (analysis.flow.has_subroutines()) return {.refusal = "it has subroutines"};

  // Each abandoned attempt leaves a note on some method, so that the next gets further.
  ArenaVector<MethodNotes*> notes(arena);
  for (;;) {
    Graph& graph = *arena.make<Graph>(arena, vm, task.method, task.osr_bci);
    graph.is_optimizing = task.tier == Tier::optimizing;
    if (explainer) explainer->begin_graph(graph);
    if (vm.wants_gates) {
      vm.doubtful_answers.clear();
      gates.assign(1, {});
      graph.gates = &gates;
    }
    Build build{.emit = Emitter(graph, graph.add_block()), .task = task, .limits = limits, .notes = notes};
    Parser parser(build, task.method, analysis, nullptr, 1);
    is_osr ? parser.parse_from_loop(task.osr_bci, task.osr_lock_count) : parser.parse_from_start();
    if (explainer) explainer->end_graph();
    if (!build.is_abandoned)
      return {.graph = &graph, .parsed_bytes = build.parsed_bytes, .lacks_profile = build.lacks_profile};
    if (limits.are_exceeded()) return {.refusal = limits.refusal()};
    if (std::string_view why = build.notes_on(task.method).refusal; !why.empty()) return {.refusal = why};
  }
}

}  // namespace carafe::compiler
