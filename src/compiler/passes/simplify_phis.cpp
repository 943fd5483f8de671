// A phi whose inputs are all one value, or the phi itself, is that value.

#include "compiler/passes/passes.h"

namespace carafe::compiler {
namespace {

Node* only_input(const Node& phi) {
  Node* only = nullptr;
  for (Node* input : phi.inputs) {
    input = current(input);
    if (input == &phi || input == only) continue;
    if (only) return nullptr;
    only = input;
  }
  return only;
}

}  // namespace

bool simplify_phis(Graph& graph) {
  for (bool changed = true; std::exchange(changed, false);) {
    for (Block* block : graph.blocks) {
      for (Node* phi : block->phis) {
        if (!phi->replacement) changed |= (phi->replacement = only_input(*phi)) != nullptr;
      }
    }
  }
  graph.apply_replacements();
  return false;
}

}  // namespace carafe::compiler
