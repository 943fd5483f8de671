// Writes a region as a function, which loads its inputs from an array of words, stores its results there and returns
// the number of its exit. No collection happens meanwhile, so the address of an object may be kept.
#pragma once

#include "compiler/llvm/lowering.h"
#include "compiler/llvm/region.h"
#include "compiler/passes/loops.h"

namespace carafe::compiler {

// The inner loop that mine_strips() makes. It runs at least one round, and its counter never wraps.
struct Strip {
  Loop loop;
  Counter counter;
  bool is_search = false;
};

// See lower_searches.cpp.
bool is_search(const Graph& graph, const Strip& strip);

struct LoopHints {
  explicit LoopHints(Arena& arena) : strips(arena), last_rounds(arena) {}

  ArenaVector<Strip> strips;
  ArenaVector<const Block*> last_rounds;  // The headers of loops that run only what their strips have left.
};

class LoopLowering final : public Lowering {
 public:
  // Each poll opens its block, whose only predecessor jumps to it.
  LoopLowering(Graph& graph, const Region& region, const LoopHints& hints);

  // The header's phis, then what the region uses of the code before it.
  std::span<Node* const> inputs() const { return inputs_; }
  std::span<const Exit> exits() const { return exits_; }
  // Gives the whole module, in which each exit leaves those values.
  std::string finish(std::span<const ArenaVector<Node*>> results);

 private:
  Text variable(Node* node) override;
  Text heap_base() override { return "%heap_base"; }
  Text thread() override { return "%thread_address"; }
  Text native_pointer(const Text& address) override;
  Text address_of(const Node& node) override;
  bool never_wraps(const Node& sum) const override;
  Text label_of_edge(Block& from, Block& to) override;
  Text label_of_failure(const Node& check) override { return add_exit({.check = &check}); }

  // loop_lowering.cpp
  void lower_block(Block& block);
  void lower_phi(const Node& phi);
  void lower_node(const Node& node);
  void lower_jump(Block& block);
  Text branch_test(const Block& block);
  Text add_exit(Exit exit);
  Text word(size_t position);
  void load_inputs();

  // lower_searches.cpp
  const Strip* search_of(const Block* header) const;
  Text first_index(const Strip& search, Node* index);
  void prepare_search(const Strip& search);
  void count_rounds(const Strip& search);

  const Region& region_;
  const LoopHints& hints_;
  ArenaVector<Node*> inputs_;
  ArenaVector<Exit> exits_;
};

}  // namespace carafe::compiler
