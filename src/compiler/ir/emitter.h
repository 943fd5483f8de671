// Appends simplified nodes to a block. Where control cannot arrive there is no block, and nodes are made but dropped.
#pragma once

#include "compiler/ir/conditions.h"

namespace carafe::compiler {

class Emitter {
 public:
  explicit Emitter(Graph& graph, Block* block = nullptr) : graph(graph), block(block) {}

  Graph& graph;
  Block* block;

  bool is_reachable() const { return block != nullptr; }

  // Gives the node, or what it was simplified to.
  Node* add(Node* node);
  Node* add(Op op, Type type = {}, std::initializer_list<Node*> inputs = {}) {
    return add(graph.make(op, type, inputs));
  }
  // Of the kind of its first input.
  Node* operator()(Op op, Node* a) { return add(op, a->kind(), {a}); }
  Node* operator()(Op op, Node* a, Node* b) { return add(op, a->kind(), {a, b}); }
  Node* convert(Kind kind, Node* value) { return value->kind() == kind ? value : add(Op::convert, kind, {value}); }
  // The value as a field of that type would give it back.
  Node* narrow(BasicType type, Node* value);
  Node* compare(Test test);
  Node* select(Test test, Node* if_true, Node* if_false);
  // The same value, as it is known from here on.
  Node* refine(Node* value, Type type);

  Node* access(Op op, Type type, Access access, std::initializer_list<Node*> inputs);
  Node* load(Type type, Node* base, Access access) {
    return this->access(Op::load, type, access, {base, graph.i32(0)});
  }
  Node* array_length(Node* array);
  Node* call_leaf(Function function, Type type, std::span<Node* const> arguments);
  Node* call_leaf(Function function, Type type, std::initializer_list<Node*> arguments) {
    return call_leaf(function, type, std::span(arguments.begin(), arguments.size()));
  }

  // Each ends the block.
  void end(Node* node);
  void jump(Block& target);
  // Gives new blocks for when the test holds and fails. If it is decided, one is this block and the other null.
  std::pair<Block*, Block*> branch(Test test, float probability = 0);

  // Where control arrives, and with what.
  struct Arrival {
    Block* block;
    Node* value;
  };
  // Goes on from all of these blocks, which have not been ended. Gives their values, if they have any, as one.
  Node* join(std::span<const Arrival> arrivals);
  // For the block that a join made: the one of `values` that goes with the predecessor that was taken.
  Node* merge_values(std::span<Node* const> values);
  Node* choose(Test test, FunctionRef<Node*()> if_true, FunctionRef<Node*()> if_false, float probability = 0);
};

}  // namespace carafe::compiler
