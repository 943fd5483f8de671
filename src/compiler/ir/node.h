// The parts of a graph: nodes in blocks, and the interpreter's state wherever compiled code may have to give way to it.
#pragma once

#include "base/arena.h"
#include "base/check.h"
#include "compiler/ir/functions.h"
#include "compiler/ir/operations.h"
#include "compiler/ir/vector_steps.h"

namespace carafe::compiler {

struct Block;
struct Node;

// Accesses to different locations never overlap, except that `any` overlaps all. Each field and each type of array
// element is a location.
enum class Location : uint32_t {
  any,
  immutable,
  array_length,
  class_mirror,
  counter,
  first_element = counter,  // No type of element is zero.
  first_field = first_element + 16,
};

constexpr bool is_immutable(Location location) {
  return location != Location::any && location < Location::first_element;
}

constexpr bool is_element(Location location) {
  return location > Location::first_element && location < Location::first_field;
}

constexpr Location location_of(BasicType element) {
  return Location{static_cast<uint32_t>(Location::first_element) + static_cast<uint32_t>(element)};
}
constexpr Location location_of(FieldId field) {
  return Location{static_cast<uint32_t>(Location::first_field) + static_cast<uint32_t>(field)};
}

// The address is base + (index << scale) + offset, and need not be aligned.
//
// The base is a ref, which stands for the object's address, or an i64. A null ref stands for heap_base: that is how
// Unsafe reaches native memory when it cannot tell which it was given. The index is an i64, or an i32 that is not
// negative; where there is none, it is the constant zero.
struct Access {
  int32_t offset;
  Location location;
  BasicType type;  // A load extends booleans and chars with zeros. A reference is as wide as in a field...
  uint8_t scale;
  bool is_root : 1;             // ...unless it is in a root slot outside the heap, which is a whole word.
  bool is_lock_entry : 1;       // A load of the object in an entry of the lock stack.
  bool is_ordered : 1;          // Volatile or opaque: never merged or dropped. Fences are nodes of their own.
  bool is_weak : 1;             // A load that needs heap::after_weak_load.
  bool is_unsafe : 1;           // A fault is the program's, and traps.
  bool skips_before_store : 1;  // Otherwise whatever writes a reference has both halves of heap/barrier.h.
  bool skips_after_store : 1;
  uint8_t vector_bytes;  // Of a vector's access, whose `type` is that of a lane: a power of two.
};

struct CallTarget {
  MethodId method;
  ClassId receiver_bound;  // Of an interface call, which checks it.
};

struct SwitchCase {
  int32_t key;
  uint32_t successor;  // An index into the block's successors.
};

// The keys ascend.
struct SwitchCases {
  const SwitchCase* first;
  uint32_t count;

  const SwitchCase* begin() const { return first; }
  const SwitchCase* end() const { return first + count; }
};

enum class Resume : uint8_t {
  // The instruction at `bci` has not begun, and its operands are on the stack. What the node made is dropped.
  before,
  // The instruction is under way, and its operands are off the stack. The result of the node, or of the inlined
  // callee, is pushed, and the next instruction follows. The callee need not be the method that the instruction names,
  // nor take the same arguments, as linkers leave no frame.
  after,
};

// One interpreted frame. States never change once made, so nodes and callees share them.
struct FrameState {
  FrameState* caller;  // Set if the method was inlined; always resumes `after`.
  MethodId method;
  uint16_t bci;
  Resume resume;
  uint16_t local_count;
  uint16_t lock_count;  // This frame's entries in the lock stack, that of a synchronized method among them.
  // Zero or `lock_count`. The last so many slots are the frame's monitors, oldest first: null for one that is in the
  // lock stack, and a `virtual_object` for one that deoptimisation is to lock.
  uint16_t lock_slot_count;
  uint32_t mark;  // For a walk that must meet each state once.
  // The locals, then the stack. A slot is null if it is dead, or is the first of the two that a long or double takes.
  std::span<Node*> slots;

  std::span<Node*> locals() const { return slots.first(local_count); }
  std::span<Node*> stack() const { return slots.first(slots.size() - lock_slot_count).subspan(local_count); }
  std::span<Node*> lock_slots() const { return slots.last(lock_slot_count); }
};

// An operation, and the value that it gives. An exception from a node that `throws` goes one of three ways:
//   - A call that is the last node of its block has two successors: the first for its return, and the second, which
//     opens with `caught`, for the exception. Each has no other predecessor.
//   - With `deoptimizes_on_throw`, the frame is deoptimised to the state, for Reason::exception, and the interpreter
//     throws at its bci.
//   - Otherwise no frame of the state has a handler there or holds a monitor, and the compiled frame is just left.
struct Node {
  Op op;
  Condition condition;
  Reason reason;
  bool deoptimizes_on_throw;
  uint32_t id;  // Below Graph::node_count().
  Type type;
  std::span<Node*> inputs;
  Block* block;       // Null for a constant.
  FrameState* state;  // If it `traps`, is a `safepoint`, or is an unsafe access.
  Node* replacement;  // Set by a pass that drops the node; see Graph::apply_replacements.
  union {
    int64_t bits;
    ObjectId object;
    ClassId class_id;
    uint32_t index;
    BasicType narrowed;
    Access access;
    CallTarget call;
    Function function;
    SwitchCases cases;
    const VectorSteps* steps;
    Lanewise lanewise;
    float probability;  // That a branch takes its first successor; zero if unknown.
  };

  Kind kind() const { return type.kind; }
  bool has(uint16_t effects) const { return (facts_of(op).effects & effects) != 0; }
  Node* input(size_t position) const { return inputs[position]; }

  bool is_constant() const { return op <= Op::class_pointer; }
  bool is_number() const { return op == Op::constant; }
  bool is_number(int64_t value) const { return op == Op::constant && bits == value; }
  bool is_null() const { return op == Op::object && object == ObjectId::null; }
  bool is_call() const { return op >= Op::call_direct && op <= Op::call_llvm; }
  // Whether deoptimisation has to make the object.
  bool is_rebuilt() const { return op == Op::virtual_object || op == Op::stack_array; }
  bool is_vector_access() const { return op == Op::vector_load || op == Op::vector_store; }
  // Of an access.
  bool has_index() const { return !input(1)->is_number(0); }
};

// The value of which `node` is a refinement, or `node` itself.
inline Node* unrefined(Node* node) {
  while (node->op == Op::refine) node = node->input(0);
  return node;
}

inline bool refines(Node* node, const Node* origin) {
  while (node != origin && node->op == Op::refine) node = node->input(0);
  return node == origin;
}

// What has taken the node's place, or the node itself.
inline Node* current(Node* node) {
  while (node->replacement) node = node->replacement;
  return node;
}

struct Block {
  explicit Block(Arena& arena) : phis(arena), nodes(arena), predecessors(arena), successors(arena) {}

  Node* last() const { return nodes.back(); }
  bool dominates(const Block& other) const { return other.tree_index >= tree_index && other.tree_index < tree_end; }
  bool heads_natural_loop() const { return loop == this; }
  // Of such a header.
  bool loop_contains(const Block& other) const { return other.id >= id && other.id < loop_end; }
  size_t predecessor_index(const Block* predecessor) const {
    return std::find(predecessors.begin(), predecessors.end(), predecessor) - predecessors.begin();
  }

  ArenaVector<Node*> phis;
  ArenaVector<Node*> nodes;  // The last one `ends` the block, or is a call with an exception edge.
  // No two edges join the same two blocks.
  ArenaVector<Block*> predecessors;
  ArenaVector<Block*> successors;

  float switch_share = 0;  // Of a switch's successor: how likely it is; zero if unknown.

  // Set by order_blocks().
  uint32_t id = 0;  // The block's place in Graph::blocks.
  Block* dominator = nullptr;
  uint32_t tree_index = 0;      // Its place in Graph::dominator_preorder,
  uint32_t tree_end = 0;        // and the place after the last block that it dominates.
  Block* loop = nullptr;        // The header of the innermost natural loop; a header's is itself.
  Block* outer_loop = nullptr;  // Of a header.
  uint32_t loop_end = 0;        // Of a header: the id after that of the loop's last block.
  uint16_t loop_depth = 0;
  bool is_loop_header = false;  // An edge comes from this block or a later one.
  bool is_cold = false;         // It is expected to run seldom, so its code belongs out of line.
};

// Whether nothing comes between the node and a loop's header.
inline bool is_before_loop(const Node& node) {
  const Block& block = *node.block;
  return block.last()->op == Op::jump && block.nodes.end()[-2] == &node && block.successors[0]->heads_natural_loop() &&
         block.successors[0]->id > block.id;
}

}  // namespace carafe::compiler
