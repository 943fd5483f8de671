// The assembler in which templates are written. It knows, while it generates, where the top of the operand stack is.
//
//   r13 the instruction    r12 local 0    r11 the dispatch tables    rax or xmm0 the top operand    rsp the others
//
// A word in rax is zero-extended if it is a reference. Every other register is free.
#pragma once

#include <deque>
#include <functional>

#include "execution/interpreter/interpreted_frame.h"
#include "execution/x86_64/stub_assembler.h"

#define FRAME_ADDRESS(member)                                       \
  (MEMBER_ADDRESS(rbp, ::carafe::InterpretedFrame::Fixed, member) + \
   -static_cast<int32_t>(sizeof(::carafe::InterpretedFrame::Fixed)))

namespace carafe::x86_64 {

inline constexpr Register instruction_register = r13;
inline constexpr Register locals_register = r12;
inline constexpr Register tables_register = r11;

// The routines that templates jump to. All take the operand stack in memory, or do not need it.
struct SharedRoutines {
  Label tables;
  Label call_runtime;     // Called.
  Label call_unchecked;   // The same, but it returns with an exception pending.
  Label unresolved;       //
  Label backward_branch;  // The instruction is the target.
  Label poll;             //
  Label hot_loop;         //
  Label catch_exception;  // The instruction is saved.
  Label raise;            // Calls the function in rax, which throws.
  Label null_pointer;     //
  Label out_of_bounds;    // The index is in rsi, and the array in rdx.
};

// With a debugger, moves the tables register on to its tables if the frame is observed. Destroys r10.
void choose_tables(StubAssembler& a);

class TemplateAssembler : public StubAssembler {
 public:
  SharedRoutines shared;
  Top top = Top::in_memory;

  // The parts of the instruction that is being run.
  Address word_operand() const { return at(0); }
  Address small_operand() const { return at(offsetof(InstructionWord, small)); }
  Address short_operand() const { return at(offsetof(InstructionWord, operand)); }
  Address pointer_operand() const { return at(offsetof(QuickInstruction, pointer)); }
  Address number_operand() const { return at(offsetof(QuickInstruction, number)); }
  // Destroys rcx.
  Address local_operand(int second_slot = 0);

  // Moves the top operand to where it is wanted.
  void move_top(Top wanted);
  void pop_pair(Register to);

  // Makes the instruction register point to the instruction that is being run, which in a superinstruction it may not.
  void synchronize();
  // The template goes on to the next instruction, unless it has called one of the functions that end it.
  void advance(int length) { lag_ += length; }
  bool has_ended() const { return has_ended_; }
  void begin_template(Top input);
  void end() { has_ended_ = true; }
  // Ends the template. Destroys rcx.
  void dispatch();
  // By the opcode in rcx.
  void dispatch_as_rcx();
  // The same for an instruction that has been dispatched once, and that a debugger has therefore seen.
  void dispatch_again_as_rcx();
  // Adds the distance in the register to the instruction. It does not dispatch.
  void move_by(Register distance);
  // At a loop's head, with the operands in memory: counts, polls and dispatches.
  void dispatch_backward();

  // The arguments after the thread are in place. Keeps only the interpreter's own registers.
  void call_runtime(const void* function);
  void raise(const void* function);
  void save_instruction() { mov(qword, FRAME_ADDRESS(instruction), instruction_register); }
  // Destroys r10.
  void load_tables();
  // After a call of Java code. Keeps the result registers.
  void reload_registers();

  // Returns the label of code that follows the template. It starts in the state that holds now.
  Label& out_of_line(std::function<void()> emit);
  // Takes those steps out of line if the condition holds, and then goes on.
  void seldom(Condition condition, std::function<void()> steps);
  Label& new_label() { return labels_.emplace_back(); }
  void emit_out_of_line_code();

 private:
  Address at(int32_t offset) const { return Address{instruction_register, lag_ + offset}; }
  void spill();
  void fill(Top wanted);

  int32_t lag_ = 0;  // How far the instruction register is behind.
  bool has_ended_ = false;
  std::deque<Label> labels_;
  std::deque<std::function<void()>> deferred_;
};

}  // namespace carafe::x86_64
