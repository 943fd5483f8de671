// The tests that are known to hold, for a walk of the dominator tree in preorder, and what follows from them.
#pragma once

#include "compiler/ir/conditions.h"

namespace carafe::compiler {

class KnownConditions {
 public:
  explicit KnownConditions(Graph& graph) : graph_(graph), facts_(graph.arena.make_array<Fact*>(graph.node_count())) {}

  void enter(const Block& block) { block_ = &block; }
  // From here on, in all that the block dominates.
  void assume(Test test);
  // As the free function, but with the help of what is known.
  std::optional<bool> decide(Test& test);

 private:
  // A node stands in `condition` to `other`.
  struct Fact {
    Condition condition;
    Node* other;
    const Block* block;
    Fact* older;
  };

  void add(Node* node, Condition condition, Node* other);
  template <typename Visit>
  void for_each_fact(const Node* node, Visit visit);
  std::optional<bool> find(const Test& test);
  std::optional<bool> decide_reference(Test& test);
  std::optional<bool> decide_integers(const Test& test);
  Type range_of(Node* node, int depth);
  std::optional<int32_t> exact_increment(Node* node);
  bool is_at_most(Node* a, Node* b, int64_t gap, int depth);

  Graph& graph_;
  std::span<Fact*> facts_;  // By node, the newest first.
  const Block* block_ = nullptr;
};

}  // namespace carafe::compiler
