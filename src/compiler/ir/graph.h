// One method, with all that was inlined into it, as a control-flow graph in SSA form. All of it lives in one arena.
//
// What the back end is given also satisfies this:
//   - Every block is reachable, and they are in reverse postorder with each natural loop contiguous. There may be
//     irreducible loops.
//   - No edge leads from a block with several successors to one with several predecessors.
//   - The entry block has no predecessor and opens with its `parameter`s or `osr_local`s. Unused ones are left out.
#pragma once

#include <initializer_list>

#include "base/function_ref.h"
#include "compiler/ir/node.h"
#include "compiler/task.h"
#include "compiler/vm_query.h"

namespace carafe::compiler {

class Explainer;

// The machine code that LLVM has made of a loop; see compiler/llvm/llvm_loops.h.
struct LlvmLoop {
  // It takes its inputs and leaves its results in words on the stack, after so many that are the back end's own.
  static constexpr uint32_t first_value = 2;

  std::span<const uint8_t> code;  // Entered at the start.
  uint32_t value_count;
  // It writes nothing, and takes exit zero if it faults, as it does at once from then on.
  bool is_restartable;
};

class Graph {
 public:
  Graph(Arena& arena, VmQuery& vm, MethodId method, int32_t osr_bci = no_osr)
      : arena(arena), vm(vm), method(method), osr_bci(osr_bci), blocks(arena), llvm_loops(arena), constants_(arena) {}

  Arena& arena;
  VmQuery& vm;
  const MethodId method;
  // If set, the code takes over an interpreted frame that is about to run this instruction with an empty stack. The
  // frame's monitors stay in the lock stack, and count as the compiled frame's.
  const int32_t osr_bci;
  bool is_optimizing = false;  // Tier 4.
  bool has_vectors = false;    // Some value may be of Kind::vector.
  ArenaVector<Block*> blocks;  // The entry is the first.

  ArenaVector<LlvmLoop> llvm_loops;
  Gates* gates = nullptr;          // If the code is to be stored.
  Explainer* explainer = nullptr;  // If somebody wants to know what becomes of the method.

  std::span<Block*> dominator_preorder;  // Set by order_blocks(). Blocks of one dominator keep their order.

  bool is_osr() const { return osr_bci != no_osr; }
  Block* entry() const { return blocks.front(); }
  uint32_t node_count() const { return node_count_; }

  Block* add_block();
  // The node is in no block yet.
  Node* make(Op op, Type type, std::span<Node* const> inputs);
  Node* make(Op op, Type type, std::initializer_list<Node*> inputs = {}) {
    return make(op, type, std::span(inputs.begin(), inputs.size()));
  }

  // The same operation on the same inputs, with the same state. It is in no block yet.
  Node* duplicate(const Node& node);

  // Equal constants are one node.
  Node* number(Kind kind, int64_t bits);
  Node* i32(int32_t value) { return number(Kind::i32, value); }
  Node* i64(int64_t value) { return number(Kind::i64, value); }
  Node* object(ObjectId id);
  Node* null() { return object(ObjectId::null); }
  Node* class_pointer(ClassId id);

  // What an array of constant length takes as a `stack_array`: an even number.
  int64_t words_on_stack(const Node& array) const;

  void add_input(Node& phi, Node* input);
  static void add_edge(Block& from, Block& to);
  // Also takes the edge's inputs from the phis. The predecessor's list of successors is the caller's to mend.
  static void remove_predecessor(Block& block, size_t position);
  // Turns the block's last node into `op`, which has no inputs, and removes all edges but that to `kept`.
  static void end_with(Block& block, Op op, Block* kept = nullptr);

  // A number that no state has as its `mark`.
  uint32_t new_state_mark() { return ++state_mark_; }
  // Visits each state of each node once, the callers' too.
  void visit_states(FunctionRef<void(FrameState&)> visit);
  // Takes each node that has a `replacement` out of its block, and makes its users use that instead.
  void apply_replacements();

 private:
  Node*& constant_slot(Op op, Kind kind, int64_t bits);

  uint32_t node_count_ = 0;
  uint32_t state_mark_ = 0;
  uint32_t constant_count_ = 0;
  ArenaVector<Node*> constants_;  // An open-addressed table.
};

}  // namespace carafe::compiler
