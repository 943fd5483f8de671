// A frame of the template interpreter. The arguments stay where the caller pushed them, and are the first locals.
//
//   | local 0          |  fp + locals_offset
//   | ...              |
//   | FrameRecord      |  fp
//   | MethodState*     |
//   | instruction      |  up to date only during a call
//   | locals_offset, first_lock |
//   | operand 0        |
//   | ...              |  sp
//
// Locals are not cleared, as the collector reads only those that the frame map names.
#pragma once

#include <vector>

#include "execution/interpreter/quick_code.h"
#include "machine/frame_layout.h"
#include "object/thread_context.h"
#include "object/value.h"

namespace carafe {

// All that a method's interpreted entry depends on.
struct FrameShape {
  enum class Locking : uint16_t { never, maybe, synchronized };

  static FrameShape of(const MethodState& state);

  uint16_t argument_slots;
  uint16_t max_locals;
  uint16_t large_stack;  // The method's `max_stack`, or zero if that is too small to matter.
  Locking locking;
};

// In ascending order. Null for a method with subroutines, whose maps depend on the frame.
const std::vector<uint32_t>* reference_slots_at(MethodState& state, const QuickInstruction& instruction);

class InterpretedFrame {
 public:
  struct Fixed {
    uint32_t locals_offset;
    uint32_t first_lock;  // Only if the method may lock.
    QuickInstruction* instruction;
    MethodState* state;
  };

  static constexpr uint32_t locals_offset_for(uint32_t max_locals) {
    return sizeof(FrameRecord) + (sizeof(Value) * max_locals) - sizeof(Value);
  }

  explicit InterpretedFrame(FrameRecord* fp) : fixed_(reinterpret_cast<Fixed*>(fp) - 1) {}
  // The one that called C++.
  static InterpretedFrame caller(const ThreadContext& thread) {
    return InterpretedFrame{static_cast<FrameRecord*>(thread.exit_frame)->caller};
  }

  MethodState& state() const { return *fixed_->state; }
  Method& method() const { return *state().method; }
  uint32_t first_lock() const { return fixed_->first_lock; }
  QuickInstruction& instruction() const { return *fixed_->instruction; }
  uint32_t bci() const { return bci_of(state(), instruction()); }
  void set_bci(uint32_t bci) { fixed_->instruction = &instruction_at(state(), bci); }
  // The original of the instruction.
  Instruction bytecode() const { return {method().code().instructions(), bci()}; }

  // The stack pointer when there is no operand.
  uint64_t* empty_sp() const { return reinterpret_cast<uint64_t*>(fixed_); }
  // Just above local 0.
  uint64_t* end() const {
    return reinterpret_cast<uint64_t*>(fixed_ + 1) + (fixed_->locals_offset / sizeof(Value)) + 1;
  }
  // The locals, then the operands from the bottom.
  Value& slot(uint32_t index) const;

  // Operands below `sp` are gone, or belong to the callee.
  void visit_roots(const uint64_t* sp, RootVisitor& visitor) const;

 private:
  Fixed* fixed_;
};

}  // namespace carafe
