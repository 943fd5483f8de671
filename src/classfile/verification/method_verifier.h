// Type checks one method (JVMS 4.10.1.6) in a single pass: each instruction turns the current frame into the next, and
// wherever paths meet, the frame must fit the one that the stack map declares.
//
// The first step proves that the code is a sequence of whole instructions; only then may Instruction decode it. In
// the current frame, as in a declared one, the halves of a long or a double are always side by side.
#pragma once

#include "classfile/stack_effect.h"
#include "classfile/verification/stack_map.h"

namespace carafe::verification {

class MethodVerifier {
 public:
  MethodVerifier(const ClassFile& file, const MethodInfo& method, TypeTable& types, ClassHierarchy& hierarchy,
                 ClassFileError& error);

  Result<void> verify();

 private:
  // code_layout.cpp
  Result<void> find_instructions();
  Result<int64_t> measure_instruction();
  Result<int64_t> measure_switch(bool is_table);
  Result<void> check_exception_table();
  Result<void> check_local_variable_tables();
  bool is_boundary(uint32_t bci) const { return bci == code_.length() || starts_.contains(bci); }

  // frames.cpp
  Frame initial_frame();
  Frame current_frame() const { return {bci_, locals_.first(local_count_), stack_.first(depth_), this_uninitialized_}; }
  void adopt(const Frame& frame);
  Result<void> check_fit(const Frame& from, const Frame& to, fmt::string_view complaint);
  Result<void> check_transfer(const Frame& from, uint32_t target, fmt::string_view complaint);
  Result<void> check_jump(uint32_t target);
  Result<void> check_handlers(bool initializes_this);
  Result<Type> load(uint32_t index, Type wanted);
  Result<void> store(uint32_t index, Type type);
  void initialize(Type uninitialized, Type initialized);

  Result<void> push(Type type) {
    if (depth_ + (type.is_first_half() ? 2 : 1) > stack_.size()) return refuse_overflow();
    stack_[depth_++] = type;
    if (type.is_first_half()) stack_[depth_++] = type.second_half();
    return {};
  }
  Result<Type> pop_slot(Type wanted) {
    if (depth_ == 0) return refuse_underflow();
    Type type = stack_[--depth_];
    if (!TRY(types_.is_assignable(type, wanted))) return refuse_operand("Bad type on operand stack", wanted);
    return type;
  }
  Result<Type> pop(Type wanted) {
    if (wanted.is_first_half()) {
      if (depth_ < 2) return refuse_underflow();
      TRY(pop_slot(wanted.second_half()));
    }
    return pop_slot(wanted);
  }

  // instructions.cpp
  Result<void> check_instruction(Instruction instruction);
  Result<void> check_by_table(Instruction instruction);
  Result<void> check_array_access(Instruction instruction);
  Result<void> check_shuffle(Instruction instruction);
  Result<void> check_constant(Instruction instruction);
  Result<void> check_switch(Instruction instruction);
  Result<void> check_return(Instruction instruction);
  Result<void> check_allocation(Instruction instruction);
  Result<void> check_multianewarray(Instruction instruction);
  Result<void> expect_constant(uint16_t index, bool is_of_right_kind);
  Result<Type> class_operand(Instruction instruction);

  // members.cpp
  Result<void> check_field_access(Instruction instruction);
  Result<Type> pop_putfield_object(uint16_t index, Type holder);
  Result<void> check_invocation(Instruction instruction);
  Result<void> check_call_operands(Instruction instruction);
  Result<void> check_special_holder(uint16_t index, Type holder);
  Result<void> check_construction(uint16_t index, Type holder);
  Result<bool> may_access(uint16_t index, Type object);
  const Signature& signature_of(uint16_t index);
  Type holder_of(uint16_t index) { return types_.of_class_constant(file_.member_class_index(index)); }
  bool is_this_or_superclass(Type type);

  // refusals.cpp. A VerifyError is HotSpot's complaint, followed by the place, the reason and the frames.
  [[gnu::cold]] Thrown refuse(std::string_view complaint, std::string_view reason = "Error exists in the bytecode",
                              std::string_view frames = {});
  [[gnu::cold]] Thrown refuse_in_frame(std::string_view complaint, std::string_view reason);
  [[gnu::cold]] Thrown refuse_misfit(std::string_view complaint, std::string_view reason, const Frame& from,
                                     const Frame& to);
  // About the operand that was popped last. `top` if no one type was wanted.
  [[gnu::cold]] Thrown refuse_operand(std::string_view complaint, Type wanted = Type::top,
                                      std::string_view origin = {});
  [[gnu::cold]] Thrown refuse_operand_of(Instruction instruction, Type wanted = Type::top);
  [[gnu::cold]] Thrown refuse_class(std::string_view complaint, uint16_t index, Type wanted = Type::top);
  [[gnu::cold]] Thrown refuse_local_index(std::string_view complaint, uint32_t index);
  [[gnu::cold]] Thrown refuse_overflow();
  [[gnu::cold]] Thrown refuse_underflow();
  [[gnu::cold]] Thrown refuse_format(std::string_view complaint, uint32_t number);
  std::string wrong_type(Type type, std::string_view origin, Type wanted, std::string_view wanted_origin = {}) const;
  std::string describe(std::string_view title, const Frame& frame) const;

  const ClassFile& file_;
  const MethodInfo& method_;
  Code code_;
  TypeTable& types_;
  ClassHierarchy& hierarchy_;
  ClassFileError& error_;
  Arena arena_;
  BitSet starts_;  // Of instructions.
  std::span<const Frame> stack_map_;

  // The current frame. Locals from local_count_ on are `top`.
  uint32_t bci_ = 0;
  std::span<Type> locals_;
  std::span<Type> stack_;
  uint32_t local_count_ = 0;
  uint32_t depth_ = 0;
  uint32_t depth_before_instruction_ = 0;
  bool this_uninitialized_ = false;

  // A handler sees only the locals, so it needs checking again only when they have changed.
  uint32_t locals_version_ = 1;
  std::span<uint32_t> version_checked_by_handler_;
};

}  // namespace carafe::verification
