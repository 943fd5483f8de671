// Writes a graph as a function with holes.
//
// Between its uses a reference is also %rID, a pointer of the kind that LLVM takes for a collector's. The first thing
// that LLVM does is to give each such pointer a new name after every statepoint. Only then does it optimise, so no
// address that was worked out before a collection is used after it.
#pragma once

#include "compiler/back_end.h"
#include "compiler/llvm/holes.h"
#include "compiler/llvm/lowering.h"

namespace carafe::compiler {

class MethodLowering final : public Lowering {
 public:
  // No guard or branch tests a class.
  explicit MethodLowering(Graph& graph);

  const std::string& module() const { return text_; }
  std::span<const Hole> holes() const { return holes_; }
  std::span<const Node* const> words() const { return words_; }

 private:
  Text variable(Node* node) override;
  Text heap_base() override { return fixed_register(target_.heap_base_register); }
  Text thread() override { return fixed_register(target_.thread_register); }
  Text label_of_edge(Block&, Block& to) override { return format("%b{}", to.id); }
  Text label_of_failure(const Node& check) override;

  void plan();
  void lower_block(Block& block);
  void lower_phi(const Node& phi);
  void give_to_phis(const Block& block);
  void lower_node(const Node& node);
  void lower_end(Block& block);
  void lower_hole(const Node& node);
  Text call_hole(size_t number, std::string_view result_type);
  void wrap_in_module();

  Text fixed_register(std::string_view name);
  Text word_of(Node* node);
  void define_from_word(const Node& node, const Text& word);
  void define_pointer(const Node& node);

  Graph& graph_;
  const LlvmTarget target_;
  std::vector<Hole> holes_;
  std::span<uint32_t> hole_numbers_;  // By node id. A check has the hole of its trap.
  std::vector<const Node*> checks_;
  std::vector<const Node*> words_;
  std::string_view result_type_ = "void";
};

}  // namespace carafe::compiler
