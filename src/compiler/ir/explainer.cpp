#include "compiler/ir/explainer.h"

#include "compiler/ir/text.h"

namespace carafe::compiler {

void Explainer::begin_graph(Graph& graph) {
  graph_ = &graph;
  graph.explainer = this;
  result_ = {.calls = {{.caller = 0, .line = -1, .method = method_text(graph.vm, graph.method), .verdict = "yes"}}};
  current_call_ = 0;
  runs_ = {{.first_node = 0, .call = 0}};
  originals_.clear();
  last_coded_ = nullptr;
}

int Explainer::line_of(MethodId method, uint32_t bci) const {
  const MethodFacts& facts = graph_->vm.facts(method);
  return graph_->is_optimizing ? facts.file->line_number(*facts.info, bci) : -1;
}

void Explainer::begin_call(MethodId caller, uint32_t bci, MethodId callee, std::string_view verdict,
                           uint32_t first_node) {
  const bool is_inlined = verdict.starts_with("yes");
  if (!is_inlined && !graph_->is_optimizing) return;
  result_.calls.push_back({.caller = current_call_,
                           .line = line_of(caller, bci),
                           .method = method_text(graph_->vm, callee),
                           .verdict = verdict});
  if (!is_inlined) return;
  current_call_ = result_.calls.size() - 1;
  runs_.push_back({.first_node = std::max(first_node, runs_.back().first_node), .call = current_call_});
}

void Explainer::end_call() {
  current_call_ = result_.calls[current_call_].caller;
  runs_.push_back({.first_node = graph_->node_count(), .call = current_call_});
}

void Explainer::end_graph() { parsed_nodes_ = graph_->node_count(); }

uint32_t Explainer::original_of(const Node& node) const {
  if (originals_.empty() || node.id < first_copy_) return node.id;
  const auto found = originals_.find(node.id);
  return found == originals_.end() ? node.id : found->second;
}

void Explainer::note_copy(const Node& copy, const Node& original) {
  const uint32_t id = original_of(original);
  first_copy_ = originals_.empty() ? copy.id : std::min(first_copy_, copy.id);
  originals_[copy.id] = id;
}

void Explainer::note_delay(const Node& allocation, const Node& original) {
  delays_.emplace_back(allocation.id, original.id);
}

std::optional<uint32_t> Explainer::call_of(const Node& node) const {
  const uint32_t id = original_of(node);
  if (id >= parsed_nodes_) return std::nullopt;
  return std::ranges::upper_bound(runs_, id, {}, &Run::first_node)[-1].call;
}

// What a pass made up counts with the code before it.
void Explainer::note_code(uint32_t offset, const Node* node) {
  if (!node || node == std::exchange(last_coded_, node)) return;
  const std::optional<uint32_t> call = call_of(*node);
  std::vector<Explanation::Stretch>& stretches = result_.stretches;
  if (!call || *call == (stretches.empty() ? 0 : stretches.back().call)) return;
  stretches.push_back({.offset = offset, .call = *call});
}

void Explainer::end_code(FunctionRef<uint32_t(uint32_t)> final_offset) {
  for (Explanation::Stretch& stretch : result_.stretches) stretch.offset = final_offset(stretch.offset);
}

}  // namespace carafe::compiler
