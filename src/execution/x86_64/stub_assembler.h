// The macro assembler for code that is made for this process alone, and so may hold addresses and call C++.
#pragma once

#include "execution/stub_functions.h"
#include "machine/x86_64/macro_assembler.h"

namespace carafe::x86_64 {

constexpr Address saved_address(Register general) {
  return Address{rbp, saved_registers_offset + (8 * static_cast<int>(general))};
}
constexpr Address saved_address(Xmm floating) {
  return Address{rbp, saved_registers_offset + static_cast<int>(offsetof(SavedRegisters, floating))} +
         (8 * static_cast<int>(floating));
}
// Where a frame has an argument of the compiled convention, once the registers are saved.
Address saved_address(ArgumentPlace place);

// Where a frame has the operand slot that an interpreted caller passed.
constexpr Address operand_address(const CallShape& shape, int slot) {
  return Address{rbp, stack_arguments_offset + (8 * (shape.slots - 1 - slot))};
}

constexpr Address entry_address(Convention caller) {
  return caller == Convention::interpreted ? MEMBER_ADDRESS(method_register, Method, interpreted_entry)
                                           : MEMBER_ADDRESS(method_register, Method, compiled_entry);
}

class StubAssembler : public MacroAssembler {
 public:
  const uint8_t* install(CodeKind kind, std::string_view name, int operand_slots = 0) {
    return code_space::install(kind, name, code(), operand_slots).start;
  }

  // These three destroy r10.
  void call_stub(Stub stub) { call_absolute(carafe::address_of(stub)); }
  void call_absolute(const void* target);
  void jump_absolute(const void* target);
  // With the thread as the first argument. The stack is aligned.
  void call_with_thread(const void* function);
  void align_stack() { and_(qword, rsp, -stack_alignment); }

  // Opens a frame that the thread's `exit_frame` points to. With a `size`, that includes the saved method and
  // registers.
  void enter_exit_frame(ExitKind kind, int32_t size = 0);
  // Calls the function in rax with the thread and the argument registers, in a plain exit frame, which it then closes.
  void call_in_exit_frame();
  // After native code. Destroys rcx, and goes to `poll` if one is requested.
  void become_running(Label& poll);
  // Sets the zero flag if no exception is pending.
  void test_exception() { cmp(qword, THREAD_ADDRESS(pending_exception), 0); }
  // In place of a method: lets the function run as if the caller had called it.
  void tail_call_runtime(const void* function);

  void save_argument_registers();
  void restore_argument_registers();
  // Destroys rax for an argument on the stack.
  void load_argument(ArgumentPlace place, BasicType type, Address from);
  // A reference that was passed by the compiled convention, before a frame is opened.
  void load_last_argument(Register to, const CallShape& shape);

  // An interpreted callee pops its arguments.
  void return_popping(int slots);
  // The same for an interpreted frame. Destroys rcx.
  void return_from_interpreted_frame(Register locals);
  void pop_interpreted_frame(Register locals);
};

}  // namespace carafe::x86_64
