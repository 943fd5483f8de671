// Writes a region as a function in the text of LLVM's IR, so that nothing in the VM needs LLVM's headers.
//
// The function loads its inputs from an array of words, stores its results there and returns the number of its exit.
// No collection happens meanwhile, so a reference is a plain i64 and its address may be kept.
#pragma once

#include "base/format.h"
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

class Lowering {
 public:
  // Each poll opens its block, whose only predecessor jumps to it.
  Lowering(Graph& graph, const Region& region, const LoopHints& hints);

  // The header's phis, then what the region uses of the code before it.
  std::span<Node* const> inputs() const { return inputs_; }
  std::span<const Exit> exits() const { return exits_; }
  // Gives the whole module, in which each exit leaves those values.
  std::string finish(std::span<const ArenaVector<Node*>> results);

 private:
  using Text = std::string;

  template <typename... Arguments>
  void line(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
    text_ += format(pattern, std::forward<Arguments>(arguments)...) + '\n';
  }
  // Adds an instruction, and gives the name of its value.
  template <typename... Arguments>
  Text temporary(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
    const Text name = format("%t{}", temporary_count_++);
    line("  {} = {}", name, format(pattern, std::forward<Arguments>(arguments)...));
    return name;
  }
  static std::string_view type_of(Kind kind);
  static Text constant(Kind kind, int64_t bits);
  Text value(Node* node);
  Text typed(Node* node) { return format("{} {}", type_of(node->kind()), value(node)); }

  // lowering.cpp
  void lower_block(Block& block);
  void lower_phi(const Node& phi);
  void lower_node(const Node& node);
  void lower_check(const Node& node, const Text& holds);
  void lower_jump(Block& block);
  void lower_branch(Block& block);
  void lower_switch(Block& block);
  Text label_of_edge(Block& from, Block& to);
  Text add_exit(Exit exit);
  Text pointer_to(Node* base);
  Text address_of(const Node& node);
  Text facts_of_access(const Access& access);
  Text load(const Node& node);
  void store(const Node& node);
  Text word(size_t position);
  void load_inputs();

  // lower_searches.cpp
  const Strip* search_of(const Block* header) const;
  Text first_index(const Strip& search, Node* index);
  void prepare_search(const Strip& search);
  void count_rounds(const Strip& search);

  // lower_arithmetic.cpp. These give the instruction that makes the node's value.
  Text arithmetic(const Node& node);
  Text binary(const Node& node, std::string_view of_integers, std::string_view of_floats = {});
  Text intrinsic(const Node& node, std::string_view name, std::string_view more_arguments = {});
  Text division(const Node& node);
  Text high_product(const Node& node);
  Text shift(const Node& node, std::string_view name);
  Text bit_count(const Node& node, std::string_view name, std::string_view more_arguments);
  Text conversion(const Node& node);
  Text truncation(const Node& node);
  // This gives an i1.
  Text test(const Node& node);

  const Region& region_;
  const LoopHints& hints_;
  ArenaVector<Node*> inputs_;
  ArenaVector<Exit> exits_;
  ArenaVector<Location> locations_;
  Text text_;
  int temporary_count_ = 0;
};

}  // namespace carafe::compiler
