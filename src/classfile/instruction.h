// Decodes the instruction at one bci of well-formed code.
#pragma once

#include "classfile/bytecodes.h"
#include "classfile/class_file.h"

namespace carafe {

class Instruction {
 public:
  Instruction(Bytes code, uint32_t bci) : at_(code.data() + bci), bci_(bci) {}

  uint32_t bci() const { return bci_; }
  bool is_wide() const { return Bytecode{at_[0]} == Bytecode::wide; }
  // For `wide`, the instruction that it modifies.
  Bytecode code() const { return Bytecode{at_[is_wide() ? 1 : 0]}; }
  const BytecodeFacts& facts() const { return facts_of(code()); }

  uint32_t length() const {
    if (int fixed = fixed_length(Bytecode{at_[0]})) return fixed;
    if (is_wide()) return code() == Bytecode::iinc ? 6 : 4;
    uint32_t table_size = is_table_switch() ? 12 + (4 * case_count()) : 8 + (8 * case_count());
    return static_cast<uint32_t>(switch_table() - at_) + table_size;
  }
  uint32_t next_bci() const { return bci_ + length(); }

  bool loads_local() const { return code() >= Bytecode::iload && code() <= Bytecode::aload_3; }
  bool stores_local() const { return code() >= Bytecode::istore && code() <= Bytecode::astore_3; }
  bool is_invoke() const { return code() >= Bytecode::invokevirtual && code() <= Bytecode::invokedynamic; }
  bool is_switch() const { return code() == Bytecode::tableswitch || code() == Bytecode::lookupswitch; }
  bool is_jsr() const { return code() == Bytecode::jsr || code() == Bytecode::jsr_w; }
  bool falls_through() const { return facts().trait != Trait::jumps && facts().trait != Trait::leaves; }

  // Of a load, a store, `iinc` or `ret`.
  uint16_t local_index() const {
    if (facts().operands != Operands::none) return is_wide() ? read_u2(at_ + 2) : at_[1];
    return (at_[0] - static_cast<int>(loads_local() ? Bytecode::iload_0 : Bytecode::istore_0)) % 4;
  }
  int32_t increment() const { return is_wide() ? read_s2(at_ + 4) : static_cast<int8_t>(at_[2]); }
  int32_t immediate() const { return code() == Bytecode::sipush ? read_s2(at_ + 1) : static_cast<int8_t>(at_[1]); }
  uint16_t constant_index() const { return code() == Bytecode::ldc ? at_[1] : read_u2(at_ + 1); }
  BasicType array_type() const { return BasicType{at_[1]}; }
  uint8_t dimensions() const { return at_[3]; }
  uint32_t branch_target() const {
    return bci_ + (facts().operands == Operands::branch32 ? read_s4(at_ + 1) : read_s2(at_ + 1));
  }

  // Both switches, with the cases in ascending order.
  uint32_t default_target() const { return bci_ + switch_word(0); }
  uint32_t case_count() const { return is_table_switch() ? switch_word(2) - switch_word(1) + 1 : switch_word(1); }
  int32_t case_key(uint32_t index) const {
    return static_cast<int32_t>(is_table_switch() ? switch_word(1) + index : switch_word(2 + (2 * index)));
  }
  uint32_t case_target(uint32_t index) const { return bci_ + switch_word(3 + (is_table_switch() ? index : 2 * index)); }

  // Visits the bci of each target that the instruction names: a branch's, or a switch's cases and then its default.
  template <typename Visit>
  void for_each_target(Visit&& visit) const {
    if (facts().operands == Operands::branch16 || facts().operands == Operands::branch32) visit(branch_target());
    if (!is_switch()) return;
    for (uint32_t i = 0; i < case_count(); i++) visit(case_target(i));
    visit(default_target());
  }

 private:
  bool is_table_switch() const { return Bytecode{at_[0]} == Bytecode::tableswitch; }
  const uint8_t* switch_table() const { return at_ + (align_up(bci_ + 1, 4) - bci_); }
  uint32_t switch_word(size_t index) const { return read_u4(switch_table() + (4 * index)); }

  const uint8_t* at_;
  uint32_t bci_;
};

// The instructions from one bci up to another, for a range-based `for`.
class Instructions {
 public:
  struct End {};
  Instructions(Bytes code, uint32_t start, uint32_t end) : code_(code), bci_(start), end_(end) {}
  explicit Instructions(Bytes code) : Instructions(code, 0, static_cast<uint32_t>(code.size())) {}

  Instructions begin() const { return *this; }
  End end() const { return {}; }
  bool operator==(End) const { return bci_ >= end_; }
  Instruction operator*() const { return {code_, bci_}; }
  void operator++() { bci_ = (**this).next_bci(); }

 private:
  Bytes code_;
  uint32_t bci_;
  uint32_t end_;
};

}  // namespace carafe
