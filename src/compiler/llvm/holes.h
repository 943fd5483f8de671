// What a CPU's back end does for a method that LLVM compiles as a whole; see llvm_method.h.
#pragma once

#include "compiler/ir/graph.h"
#include "compiler/llvm/messages.h"
#include "compiler/llvm/stack_maps.h"

namespace carafe {
struct CompiledCode;
}

namespace carafe::compiler {

// Room in LLVM's code for the back end's code of one node. To LLVM it is a call that gives a word, or the node's float
// or double. A call with an exception edge gives a pair: the exception or null, and then the bits of its result.
struct Hole {
  bool is_statepoint() const { return node->state != nullptr; }
  // It may reach a safepoint or fault when it has begun to use registers, so LLVM must keep the state out of those.
  bool needs_lasting_state() const { return is_statepoint() && !node->has(effect::traps); }
  bool has_exception_edge() const { return node->is_call() && node->block->last() == node; }

  const Node* node;
  uint32_t size = 0;
  std::string_view convention;
  std::vector<Node*> words;      // The arguments that go to general registers or the stack. Null where there is none.
  std::vector<Node*> fractions;  // Those that go to floating-point registers.
  std::vector<Node*> state;      // What the stack map is to name.
};

// One for each node.
std::vector<Hole> plan_holes(Graph& graph, std::span<const Node* const> nodes);

// What the `stack_array`s take together. The function's first stack map has the address of so many words.
int32_t words_of_stack_arrays(const Graph& graph);

struct HollowCode {
  const ObjectCode& object;
  const StackMaps& stack_maps;  // The id of each but the first is an index of `holes`.
  std::span<const Hole> holes;
  std::span<const Node* const> words;  // The constant in each word that the code uses.
};

// Gives false if a stack map says what no site can. `code` is then of no use.
bool fill_holes(Graph& graph, const HollowCode& hollow, CompiledCode& code);

}  // namespace carafe::compiler
