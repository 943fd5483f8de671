// Follows one compilation and writes its Explanation. It only watches, so the code is the same with and without it.
//
// Nodes do not say where they come from, which would cost every compilation. But the parser numbers them in order, so
// each inlined call has runs of numbers, and whoever copies a node says so here.
#pragma once

#include "base/hash_map.h"
#include "compiler/explanation.h"
#include "compiler/ir/graph.h"

namespace carafe::compiler {

class Explainer {
 public:
  explicit Explainer(Explanation& explanation) : result_(explanation) {}

  // The graph builder, for each of its attempts.
  void begin_graph(Graph& graph);
  // If the verdict is "yes", the nodes from `first_node` until end_call() are the callee's.
  void begin_call(MethodId caller, uint32_t bci, MethodId callee, std::string_view verdict, uint32_t first_node);
  void end_call();
  void end_graph();

  void note_copy(const Node& copy, const Node& original);
  // Escape analysis allocates here what `original` would have. Several may lead to one allocation.
  void note_delay(const Node& allocation, const Node& original);

  // explain_objects.cpp: the optimising tier, before escape analysis, after it, and after the last pass.
  void list_objects();
  void judge_removed_locks();
  void judge_objects();

  // The code from `offset` on is the node's. Offsets ascend, and end_code() gives them their final values.
  void note_code(uint32_t offset, const Node* node);
  void end_code(FunctionRef<uint32_t(uint32_t)> final_offset);

 private:
  struct Run {
    uint32_t first_node;
    uint32_t call;
  };
  using Survivors = HashMap<uint32_t, const Node*>;

  uint32_t original_of(const Node& node) const;
  // Nothing for a node that a pass made up.
  std::optional<uint32_t> call_of(const Node& node) const;
  int line_of(MethodId method, uint32_t bci) const;
  Survivors find_survivors() const;

  Explanation& result_;
  Graph* graph_ = nullptr;
  uint32_t current_call_ = 0;
  uint32_t parsed_nodes_ = 0;
  uint32_t first_copy_ = 0;  // No older node is in `originals_`.
  const Node* last_coded_ = nullptr;
  std::vector<Run> runs_;
  HashMap<uint32_t, uint32_t> originals_;
  std::vector<std::pair<uint32_t, uint32_t>> delays_;  // The ids of an allocation and of an original.
  // The nodes of the explanation's subjects.
  std::vector<uint32_t> allocation_ids_;
  std::vector<uint32_t> lock_ids_;
};

}  // namespace carafe::compiler
