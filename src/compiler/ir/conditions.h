// Deciding a condition from its inputs' types alone.
#pragma once

#include "compiler/ir/graph.h"

namespace carafe::compiler {

struct Test {
  static Test of(const Node& node) { return {node.condition, node.input(0), node.input(1)}; }

  Test operator!() const { return {negated(condition, a->kind()), a, b}; }
  void store_in(Node& node) const {
    node.condition = condition;
    node.inputs[0] = a;
    node.inputs[1] = b;
  }

  Condition condition;
  Node* a;
  Node* b;
};

// Whether the test always or never holds. If neither is known, `test` becomes its simplest equivalent.
std::optional<bool> decide(Graph& graph, Test& test);

// For i32s of those ranges, and any condition that is no test of a class.
std::optional<bool> decide_by_ranges(Condition condition, const Type& a, const Type& b);

// For a test of a class whose first input has that type.
std::optional<bool> decide_by_class(Graph& graph, Test& test, const Type& type);

}  // namespace carafe::compiler
