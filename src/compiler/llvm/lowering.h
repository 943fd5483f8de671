// Writes nodes in the text of LLVM's IR, so that nothing in the VM needs LLVM's headers. This is what loops and whole
// methods have in common: numbers, plain accesses, checks and branches.
//
// A node's value is %vID. A block starts at bID and leaves from eID, as checks divide it. A reference is an i64.
#pragma once

#include "base/format.h"
#include "compiler/ir/graph.h"

namespace carafe::compiler {

// Whether LLVM's IR can say what the node does, apart from a fault. Barriers, locks, allocation, calls and tests of
// classes are the back end's.
bool can_lower(const Node& node);

inline bool may_fault(const Node& node) {
  return (node.op == Op::load || node.op == Op::store) && node.access.is_unsafe;
}

// The `deoptimize` that a guard or a null check comes to when it fails. It is not put into the block.
Node* make_trap(Graph& graph, const Node& check, Block& block);

class Lowering {
 public:
  Lowering(const Lowering&) = delete;
  virtual ~Lowering() = default;

 protected:
  using Text = std::string;

  static constexpr std::string_view nearly_always = "!prof !1";

  explicit Lowering(Arena& arena) : locations_(arena) {}

  // The name of a value that is no number.
  virtual Text variable(Node* node) = 0;
  // These two give an i64.
  virtual Text heap_base() = 0;
  virtual Text thread() = 0;
  virtual Text native_pointer(const Text& address) { return temporary("inttoptr i64 {} to ptr", address); }
  virtual Text address_of(const Node& node);
  virtual bool never_wraps(const Node&) const { return false; }
  virtual Text label_of_edge(Block& from, Block& to) = 0;
  virtual Text label_of_failure(const Node& check) = 0;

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
  Text value(Node* node);
  Text typed(Node* node) { return format("{} {}", type_of(node->kind()), value(node)); }
  Text pointer_to(Node* base);

  // A number, an access or a check.
  void lower_plain(const Node& node);
  void lower_branch(Block& block, const Text& holds);
  void lower_switch(Block& block);
  void lower_poll(const Text& usual_label, const Text& polling_label);
  // This gives an i1.
  Text test(const Node& node);
  // For the end of the module.
  void add_metadata();

  Text text_;

 private:
  // lowering.cpp
  static Text constant(Kind kind, int64_t bits);
  void lower_check(const Node& node, const Text& holds);
  Text facts_of_access(const Access& access);
  Text load(const Node& node);
  void store(const Node& node);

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

  ArenaVector<Location> locations_;
  int temporary_count_ = 0;
};

// What follows a load of such a value.
std::string range_of(const Type& type);

}  // namespace carafe::compiler
