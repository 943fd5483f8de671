// Instruction selection. Each operation is written once: it declares its operands, which is what the allocator works
// from, and then gives the closure that assembles it.
//
//   Use left = any(node.input(0));  Use right = late_any(node.input(1));  Use out = result(node);
//   emit([=](CodeEmitter& code) { code.move(out, left); code.sub(dword, out.reg(), code.operand(right)); });
#pragma once

#include <optional>

#include "compiler/x86_64/code_emitter.h"

namespace carafe::x86_64 {

// An address whose registers are operands.
struct MemoryOperand {
  Register fixed_base = none;  // If there is no `base`.
  Use base;
  Use index;
  int shift = 0;
  int32_t displacement = 0;

  Address address() const {
    return {base.operand ? base.reg() : fixed_base, index.operand ? index.reg() : none, shift, displacement};
  }
};

// The condition of a compare, a select, a guard or a branch.
struct Test {
  enum class Shape : uint8_t {
    integers,
    masked,
    in_memory,
    floats,
    exact_class,
    primary_class,
    secondary_class,
    any_class
  };

  // Sets the flags so that the returned condition says whether the test holds. It may jump to a label instead.
  Condition evaluate(CodeEmitter& code, Label& holds, Label& fails) const;
  // Whether it never does.
  bool is_straight() const;

  Shape shape;
  compiler::Condition relation;
  Size size;
  Use left;
  Use right;

  // `masked` compares the bits that `left` and `right` share with zero. `in_memory` compares this with `right`.
  MemoryOperand memory;

  // For the tests of classes.
  bool is_left_object = false;
  bool may_be_null = false;
  bool is_super_interface = false;
  ClassId super = ClassId::none;
  uint8_t display_slot = 0;
  Use temporaries[3] = {};

 private:
  Condition compare_integers(CodeEmitter& code) const;
  Condition compare_floats(CodeEmitter& code, Label& holds, Label& fails) const;
  void compare_classes(CodeEmitter& code, Label& fails) const;
  void search_interfaces(CodeEmitter& code, Label& fails) const;
};

// Only Java methods and runtime functions do not take their arguments as C does.
inline ArgumentPlacer placer_for(const Node& node) {
  return node.is_call() && node.state ? ArgumentPlacer{} : ArgumentPlacer{c_argument_registers};
}

inline ArgumentPlace place_next(ArgumentPlacer& placer, Kind kind) {
  return placer.next(is_floating(kind) ? BasicType::double_ : BasicType::long_);
}

Address further_result_address(uint32_t index);

class Selector {
 public:
  explicit Selector(MachineFunction& function);

  FrameNeeds select_all();
  // For a hole in LLVM's code. Gives the first of the node's instructions, if it has any.
  MachineInstruction* select_alone(const Node& node);
  const FrameNeeds& needs() const { return needs_; }

 private:
  using Role = MachineOperand::Role;

  // Operands of the instruction that is being made; see MachineOperand::Role. `any` is a register or memory.
  Use in_register(const Node* node) { return add_operand(&value_of(node), Role::input, true); }
  Use late_register(const Node* node) { return add_operand(&value_of(node), Role::late_input, true); }
  Use any(const Node* node) { return add_operand(&value_of(node), Role::input, false); }
  Use late_any(const Node* node) { return add_operand(&value_of(node), Role::late_input, false); }
  Use any_or_immediate(const Node* node, Role role = Role::input);
  Use register_or_immediate(const Node* node);
  Use temporary() { return add_operand(nullptr, Role::temporary, true); }
  // `natural` is the register in which the result appears, if there is such a one.
  Use result(const Node& node, Place natural = home) { return result(value_of(&node), natural); }
  Use result(MachineValue& value, Place natural = home);
  Use add_operand(MachineValue* value, Role role, bool needs_register);
  void add_state_values(std::span<Node* const> slots, uint32_t mark);
  void add_site(const Node& node, SiteKind kind);
  void clobber(RegisterSet set) { pending_.clobbers = set; }

  template <typename Steps>
  void emit(Steps steps) {
    struct Closure : MachineInstruction {
      Steps steps;
    };
    pending_.assemble = [](const MachineInstruction& self, void* code) {
      static_cast<const Closure&>(self).steps(*static_cast<CodeEmitter*>(code));
    };
    append(*arena_.make<Closure>(pending_, steps));
  }
  void append(MachineInstruction& instruction);

  MachineValue& value_of(const Node* node) {
    MachineValue* value = function_.values[node->id];
    return value ? *value : make_value(node);
  }
  MachineValue& make_value(const Node* node);
  static std::optional<int32_t> immediate_of(const Node* node);

  // selector.cpp
  void count_uses();
  // Whether the node has just one use, and `user` makes it.
  bool is_only_for(const Node& node, const Node& user) const;
  void select_block(MachineBlock& block);
  // Selects the first of the nodes, and perhaps some that follow it. Returns how many.
  size_t select_next(std::span<Node* const> nodes);
  void select(const Node& node);
  void select_arguments(MachineBlock& entry);
  void select_osr_local(const Node& node);

  // select_arithmetic.cpp
  void select_add(const Node& node);
  template <typename Operate>
  void select_binary(const Node& node, Operate operate);
  void select_logic(const Node& node);
  void select_multiply(const Node& node);
  void select_multiply_high(const Node& node);
  void select_division(const Node& node);
  void select_shift(const Node& node);
  void select_unary(const Node& node);
  void select_float_binary(const Node& node);
  void select_float_unary(const Node& node);
  void select_float_extreme(const Node& node);
  void select_multiply_add(const Node& node);
  void select_convert(const Node& node);
  void select_reinterpret(const Node& node);

  // select_memory.cpp
  void select_null_check(const Node& node, std::span<Node* const> following);
  void add_fault_site(const Node& node);
  MachineValue& address_of(const Node* object);
  MemoryOperand memory_operand(const Node& node, Role role);
  void select_load(const Node& node);
  void select_store(const Node& node);
  bool is_update(const Node& load, const Node& operation, const Node& store) const;
  void select_update(const Node& load, const Node& operation);
  void select_atomic(const Node& node);
  void select_copy_few(const Node& node);
  void select_class_of(const Node& node);
  void select_stack_array(const Node& node);

  // select_vectors.cpp
  bool can_fold_into_lanewise(const Node& load, const Node& user) const;
  void select_lanewise(const Node& node);
  void select_broadcast(const Node& node);
  void select_to_scalar(const Node& node);
  void select_vector_load(const Node& node);
  void select_vector_store(const Node& node);

  // select_vector_loop.cpp
  void select_vector_loop(const Node& node);

  // select_llvm_loop.cpp
  void select_call_llvm(const Node& node);
  void reserve_further_results(uint32_t count);
  void select_further_result(const Node& node);

  // select_control.cpp
  bool can_fold_into_test(const Node& node, const Node& user) const;
  const Test* make_test(const Node& node);
  void make_folded_test(const Node& node, const Node& folded, Test& test);
  void make_class_test(const Node& node, Test& test);
  void select_compare(const Node& node);
  void select_select(const Node& node);
  void select_guard(const Node& node);
  void select_spend(const Node& node);
  void select_gate(const Node& node);
  void select_branch(const Node& node);
  void select_jump(const Block& block);
  void select_exit(const Node& node);

  // select_switch.cpp
  void select_switch(const Node& node);

  // select_calls.cpp
  void select_call(const Node& node);
  void select_new_instance(const Node& node);
  void select_new_array(const Node& node);
  void select_box(const Node& node);
  void select_monitor_enter(const Node& node);
  void select_monitor_exit();
  void select_poll(const Node& node);

  MachineFunction& function_;
  compiler::Graph& graph_;
  Arena& arena_;

  std::span<uint8_t> use_counts_;  // By node id. Two stands for more as well.
  FrameNeeds needs_;

  MachineBlock* block_ = nullptr;
  MachineInstruction pending_;
  std::span<MachineOperand> spare_operands_;  // Follow those of `pending_`.
  ArenaVector<MachineOperand> state_values_;
  ArenaVector<const Node*> virtual_objects_;
  // The objects whose addresses have been worked out since the block began or met a safepoint.
  ArenaVector<std::pair<const Node*, MachineValue*>> addresses_;
  MachineValue* osr_locals_ = nullptr;
  const Node* deferred_null_check_ = nullptr;  // Left to the next access.
  const Node* folded_ = nullptr;               // Left to the next test, or `lanewise`.
};

// Appends the graph's loops from LLVM to the code that calls them.
void append_llvm_loops(const compiler::Graph& graph, CompiledCode& code);

}  // namespace carafe::x86_64
