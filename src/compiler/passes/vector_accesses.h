// The loads and stores of a loop that is to be vectorised: whether each walks through memory with the counter, and what
// must hold for several rounds to run at once.
//
// An *element* has an array and an i32 index. Any other access is Unsafe's, at an offset in an object or at an address.
#pragma once

#include "compiler/passes/loops.h"

namespace carafe::compiler {

class VectorAccesses {
 public:
  VectorAccesses(Graph& graph, const Loop& loop, const Counter& counter)
      : loop_(loop), counter_(counter), all_(graph.arena), rivals_(graph.arena) {}

  // They come in their order. False if the loop cannot be vectorised.
  bool add(Node& access);
  std::span<Node* const> all() const { return all_; }
  // Whether one moves with the counter.
  bool has_stream() const;
  // Whether the vector loop may have to leave all the rounds to the loop itself.
  bool may_decline() const;

  // Gives the count of the vector loop's rounds, or zero if a test at run time fails. `rounds` is the i64 of the
  // loop's.
  Node* allow(Emitter& emit, int lanes, Node* rounds, Node* count) const;

 private:
  // The one of its base and its index that may vary.
  Node* moving_part(const Node& access) const;
  bool is_stream(const Node& access) const { return !loop_.is_invariant(moving_part(access)); }
  bool has_regular_address(const Node& access) const;
  bool are_in_step(const Node& store, const Node& other) const;
  bool may_meet_safely(Node& store, Node& other);
  Node* first_offset(Emitter& emit, const Node& access) const;
  Test are_apart(Emitter& emit, int lanes, const Node& store, const Node& other) const;

  const Loop& loop_;
  const Counter& counter_;
  ArenaVector<Node*> all_;
  ArenaVector<std::pair<Node*, Node*>> rivals_;  // A store and another access, which a test must show to be apart.
};

}  // namespace carafe::compiler
