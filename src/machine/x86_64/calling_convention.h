// How compiled Java code is called. No register is callee-saved, and the stack is aligned to 16 bytes at a call.
//
//   rbx                       the callee's Method*; the call is `call [rbx + compiled_entry]`
//   rsi rdx rcx r8 r9 rdi     the first integers and references, the receiver first
//   xmm0 ... xmm7             the first floats and doubles
//   [rsp + 8 * n]             the others, in order, a word each; the caller pops them
//   rax or xmm0               the result; at a landing pad, rax is the exception
//
// A reference is zero-extended. So is an int in an argument or a result, after a narrower type has been extended to it.
// The registers are the system's, shifted by one, which leaves room for a Thread& or JNIEnv* in front.
#pragma once

#include "classfile/descriptor.h"
#include "machine/frame_layout.h"
#include "machine/x86_64/assembler_operands.h"

namespace carafe::x86_64 {

inline constexpr Register thread_register = r15;
inline constexpr Register heap_base_register = r14;
inline constexpr Register method_register = rbx;
inline constexpr Register result_register = rax;
inline constexpr Xmm float_result_register = xmm0;

inline constexpr Register argument_registers[] = {rsi, rdx, rcx, r8, r9, rdi};
inline constexpr Register c_argument_registers[] = {rdi, rsi, rdx, rcx, r8, r9};
inline constexpr int argument_register_count = 6;
inline constexpr int float_argument_register_count = 8;
inline constexpr int stack_alignment = 16;

// A frame no larger than this may compare the stack pointer itself with `poll_limit`, and leave its own size out.
inline constexpr int small_frame_size = 2048;

constexpr bool is_floating(BasicType type) { return type == BasicType::float_ || type == BasicType::double_; }

struct ArgumentPlace {
  enum class Kind : uint8_t { general, floating, stack };

  Kind kind;
  int number;  // Of the register, or of the word on the stack.

  Register general() const { return static_cast<Register>(number); }
  Xmm floating() const { return static_cast<Xmm>(number); }
};

// Gives out the places of a call's arguments, from the first to the last.
class ArgumentPlacer {
 public:
  // With c_argument_registers it follows the system's convention instead.
  explicit ArgumentPlacer(const Register (&registers)[argument_register_count] = argument_registers)
      : registers_(registers) {}

  ArgumentPlace next(BasicType type) {
    if (is_floating(type) && floats_ < float_argument_register_count) return {ArgumentPlace::Kind::floating, floats_++};
    if (!is_floating(type) && generals_ < argument_register_count) {
      return {ArgumentPlace::Kind::general, static_cast<int>(registers_[generals_++])};
    }
    return {ArgumentPlace::Kind::stack, stack_words_++};
  }
  int stack_words() const { return stack_words_; }

 private:
  const Register* registers_;
  int generals_ = 0;
  int floats_ = 0;
  int stack_words_ = 0;
};

}  // namespace carafe::x86_64
