// What x86-64 instructions operate on. Each enumerator has the value that encodes it.
#pragma once

#include <cstdint>

namespace carafe::x86_64 {

enum class Register : uint8_t { rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15, none };
using enum Register;

// clang-format off
enum class Xmm : uint8_t {
  xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7, xmm8, xmm9, xmm10, xmm11, xmm12, xmm13, xmm14, xmm15
};
// clang-format on
using enum Xmm;

// The logarithm of an operand's bytes. For scalar SSE instructions a dword is a float and a qword is a double.
enum class Size : uint8_t { byte, word, dword, qword };
using enum Size;

enum class Condition : uint8_t {
  overflow,
  no_overflow,
  below,
  above_equal,
  equal,
  not_equal,
  below_equal,
  above,
  sign,
  no_sign,
  parity,
  no_parity,
  less,
  greater_equal,
  less_equal,
  greater,
  zero = equal,
  not_zero = not_equal,
  carry = below,
  no_carry = above_equal,
};

constexpr Condition negate(Condition condition) { return static_cast<Condition>(static_cast<uint8_t>(condition) ^ 1); }

// A place in the code, which may be named before it is bound.
class Label {
 public:
  bool is_bound() const { return offset_ >= 0; }
  bool is_used() const { return last_use_ >= 0; }  // Before it was bound.
  uint32_t offset() const { return offset_; }

 private:
  friend class Assembler;
  int32_t offset_ = -1;
  int32_t last_use_ = -1;
};

// base + (index << shift) + displacement, where either register may be `none`; or a place relative to rip.
struct Address {
  enum class Mode : uint8_t { registers, rip, direct };

  constexpr explicit Address(Register base, int32_t displacement = 0) : base(base), displacement(displacement) {}
  constexpr Address(Register base, Register index, int shift, int32_t displacement = 0)
      : base(base), index(index), shift(shift), displacement(displacement) {}
  constexpr explicit Address(Label& label, int32_t displacement = 0)
      : mode(Mode::rip), displacement(displacement), label(&label) {}

  constexpr Address operator+(int32_t bytes) const {
    Address moved = *this;
    moved.displacement += bytes;
    return moved;
  }

  Register base = none;
  Register index = none;
  uint8_t shift = 0;
  Mode mode = Mode::registers;
  int32_t displacement = 0;
  Label* label = nullptr;
};

// A register of the given kind, or memory.
template <typename Kind>
struct RegisterOrMemory : Address {
  constexpr RegisterOrMemory(Address address) : Address(address) {}
  constexpr RegisterOrMemory(Kind direct) : Address(static_cast<Register>(direct)) { mode = Mode::direct; }

  constexpr bool is_register() const { return mode == Mode::direct; }
  constexpr bool is(Kind direct) const { return is_register() && base == static_cast<Register>(direct); }
};

using Operand = RegisterOrMemory<Register>;
using XmmOperand = RegisterOrMemory<Xmm>;

}  // namespace carafe::x86_64
