// Assembles the steps of heap/barrier.h, for the interpreter and for compiled code.
#pragma once

#include "heap/barrier.h"
#include "machine/x86_64/macro_assembler.h"

namespace carafe::x86_64 {

// Code is a MacroAssembler with two more members:
//   seldom(condition, steps)  takes `steps()` if the condition holds, and then goes on; it may assemble them later
//   call_stub(stub)
// The steps destroy the flags and the temporary register, which the slot's address must not use.
template <typename Code>
class BarrierEmitter {
 public:
  using Slot = Address;

  // Threads that store into nearby objects fight over a line of the card table, unless each tests its card first. That
  // is longer, so it is for the hottest code. A dirty card is cleaned only in a pause.
  BarrierEmitter(Code& code, Register temporary, bool tests_card = false)
      : code_(code), temporary_(temporary), tests_card_(tests_card) {}

  template <typename Steps>
  void if_marking(Steps steps) {
    code_.cmp(byte, THREAD_ADDRESS(is_marking), 0);
    code_.seldom(Condition::not_equal, [*this, steps]() mutable { steps(*this); });
  }
  Register load(Slot slot) {
    code_.load_reference(temporary_, slot);
    return temporary_;
  }
  void keep_alive(Register reference) {
    code_.push(reference);
    code_.call_stub(Stub::keep_alive);
    code_.pop(reference);
  }
  // The offset is worked out together with the shift that follows.
  static Slot heap_offset(Slot slot) { return slot; }
  Register shift_right(Slot slot, int count) {
    if (slot.base == heap_base_register && slot.shift == reference_shift) {
      code_.lea(qword, temporary_, Address{slot.index, slot.displacement >> reference_shift});
      count -= reference_shift;
    } else {
      code_.lea(qword, temporary_, slot);
      code_.sub(qword, temporary_, heap_base_register);
    }
    code_.shr(qword, temporary_, count);
    return temporary_;
  }
  void store_card(Register card, uint8_t value) {
    const Address entry{heap_base_register, card, 0, card_table_offset()};
    if (!tests_card_) return code_.mov(byte, entry, value);
    Label done;
    code_.cmp(byte, entry, value);
    code_.jump_if(Condition::equal, done, Reach::short_);
    code_.mov(byte, entry, value);
    code_.bind(done);
  }

 private:
  Code& code_;
  Register temporary_;
  bool tests_card_;
};

}  // namespace carafe::x86_64
