// What the passes over loops share: the place before a loop, and the loops that count.
#pragma once

#include "compiler/ir/emitter.h"

namespace carafe::compiler {

// A natural loop with one way in and one way back.
struct Loop {
  static std::optional<Loop> of(Block& header);

  bool is_invariant(const Node* value) const { return value->is_constant() || !header->loop_contains(*value->block); }
  // Whether every round that goes back to the header passes through the block.
  bool always_runs(const Block& block) const { return block.loop == header && block.dominates(*latch); }
  std::span<Block* const> blocks(const Graph& graph) const {
    return std::span(graph.blocks).subspan(header->id, header->loop_end - header->id);
  }
  Node* initial(const Node& phi) const { return phi.input(header->predecessor_index(preheader)); }
  Node* next(const Node& phi) const { return phi.input(header->predecessor_index(latch)); }
  bool is_innermost(const Graph& graph) const;
  // In nodes.
  int64_t size(const Graph& graph) const;
  // By the profile of its exits. Without one, a loop is taken to be long.
  float expected_rounds(const Graph& graph) const;
  void drop_polls(const Graph& graph) const;
  // What the phi gains in each round, if that is a constant.
  std::optional<int64_t> step(const Node& phi) const;

  Block* header;
  Block* preheader;
  Block* latch;
};

// Inner loops first. `visit` must not change the order of the blocks.
void for_each_loop(Graph& graph, FunctionRef<void(const Loop&)> visit);

// Adds nodes just before a loop, for as long as it lives.
class Preheader : public Emitter {
 public:
  Preheader(Graph& graph, const Loop& loop);
  Preheader(const Preheader&) = delete;
  ~Preheader();

  // Whether there is a state to deoptimise to, and no guard here has failed in earlier code.
  bool may_speculate() const { return may_speculate_; }
  // The same for guards that not every round would have reached. They fail for a reason of their own.
  bool may_guess() const { return may_guess_; }
  void set_guessing(bool is_guessing) { reason_ = is_guessing ? Reason::unreached : Reason::speculation; }
  void take(Node& node);
  void guard(Test test);

 private:
  Reason reason_for(const Node& check) const;

  Node* jump_;
  Node* checkpoint_ = nullptr;
  bool may_speculate_ = false;
  bool may_guess_ = false;
  Reason reason_ = Reason::speculation;
};

// An i32 phi that moves by a constant toward an invariant limit, and a test that ends the loop there.
struct Counter {
  // Of one that is an i64, only the fields mean anything.
  static std::optional<Counter> of(const Loop& loop, Kind kind = Kind::i32);

  // The i64 beyond which the phi is not in a round that passes the test, provided that it does not wrap.
  Node* last_passing(Emitter& emit) const;
  bool may_wrap() const;
  // Whether the index is the counter plus invariants.
  bool is_followed_by(const Loop& loop, const Node* index) const;
  // Whether it is made of the counter and invariants by sums, differences and at most one product. It then lies
  // between its first and its last value.
  bool is_line_of(const Loop& loop, const Node* index, bool may_scale = true) const;
  // What an i64 gains when the counter rises by one, if that is a small constant. The i32s that it is widened from are
  // taken not to wrap, and are shown to `on_widened`.
  std::optional<int64_t> slope_of(const Loop& loop, Node* value, FunctionRef<void(Node*)> on_widened) const;
  // Shows the tests under which none of those i32s wraps while the counter is between the two i64s.
  void test_widening(Emitter& emit, const Loop& loop, Node* value, Node* low, Node* high,
                     FunctionRef<void(Test)> require) const;
  // What either kind of index is for that value of the counter, and in its kind.
  Node* index_at(Emitter& emit, const Loop& loop, Node* index, Node* count) const;
  // Changes the profile of the test.
  void expect_rounds(float rounds) const;

  Node* phi;
  int64_t step;
  Node* limit;
  bool reaches_limit;
  bool tests_next;  // The test is of the phi plus its step, as at the end of a `do` loop.
  Block* test;      // The block that ends with it.
  Block* body;      // Where it goes when it holds.
};

}  // namespace carafe::compiler
