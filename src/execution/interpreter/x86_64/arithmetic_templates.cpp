// Arithmetic, conversions and comparisons. The bytecode table gives the types; the order of its rows, the operation.
#include <cmath>

#include "execution/interpreter/x86_64/templates.h"
#include "runtime/bytecode_errors.h"

namespace carafe::x86_64 {
namespace {

using enum Bytecode;

// The bytecode that does the same for ints.
Bytecode int_form(Bytecode code) {
  int types = code < ishl ? 4 : 2;
  int first = static_cast<int>(code < ishl ? iadd : ishl);
  return static_cast<Bytecode>(static_cast<int>(code) - ((static_cast<int>(code) - first) % types));
}

void pop_integer(TemplateAssembler& a, Size size, Register to) { size == qword ? a.pop_pair(to) : a.pop(to); }

void emit_division(TemplateAssembler& a, Size size, bool is_remainder) {
  Label& done = a.new_label();
  a.mov(size, rcx, rax);
  pop_integer(a, size, rax);
  a.test(size, rcx, rcx);
  a.jump_if(Condition::zero, a.out_of_line([&a] { a.raise(function_address(raise_division_by_zero)); }));
  // The processor would trap on the least integer divided by -1.
  a.cmp(size, rcx, -1);
  a.jump_if(Condition::equal, a.out_of_line([=, &a, &done] {
    is_remainder ? a.xor_(dword, rax, rax) : a.neg(size, rax);
    a.jmp(done);
  }));
  a.extend_into_rdx(size);
  a.idiv(size, rcx);
  if (is_remainder) a.mov(size, rax, rdx);
  a.bind(done);
}

void emit_integer_operation(TemplateAssembler& a, Bytecode operation, Size size) {
  if (operation == ineg) return a.neg(size, rax);
  if (operation == idiv || operation == irem) return emit_division(a, size, operation == irem);
  if (operation == isub || (operation >= ishl && operation <= iushr)) {
    a.mov(qword, rcx, rax);
    pop_integer(a, size, rax);
  } else {
    pop_integer(a, size, rcx);
  }
  switch (operation) {
    case iadd: return a.add(size, rax, rcx);
    case isub: return a.sub(size, rax, rcx);
    case imul: return a.imul(size, rax, rcx);
    case ishl: return a.shl_cl(size, rax);
    case ishr: return a.sar_cl(size, rax);
    case iushr: return a.shr_cl(size, rax);
    case iand: return a.and_(size, rax, rcx);
    case ior: return a.or_(size, rax, rcx);
    case ixor: return a.xor_(size, rax, rcx);
    default: UNREACHABLE();
  }
}

// Leaves the left operand in xmm0 and the right one in xmm1.
void pop_left_float(TemplateAssembler& a, Size size) {
  a.movaps(xmm1, xmm0);
  a.top = Top::in_memory;
  a.move_top(size == qword ? Top::double_ : Top::float_);
}

template <typename Float>
Float remainder_of(Float dividend, Float divisor) {
  return std::fmod(dividend, divisor);
}

void emit_float_remainder(TemplateAssembler& a, Size size) {
  a.enter();
  a.align_stack();
  a.call_absolute(size == qword ? function_address(remainder_of<double>) : function_address(remainder_of<float>));
  a.leave();
  a.lea(qword, tables_register, Address{a.shared.tables});
}

void emit_float_operation(TemplateAssembler& a, Bytecode operation, Size size) {
  if (operation == ineg) {
    a.mov(qword, rax, size == qword ? INT64_MIN : int64_t{1} << 31);
    a.fmov(qword, xmm1, rax);
    return a.xorps(xmm0, xmm1);
  }
  pop_left_float(a, size);
  switch (operation) {
    case iadd: return a.fadd(size, xmm0, xmm1);
    case isub: return a.fsub(size, xmm0, xmm1);
    case imul: return a.fmul(size, xmm0, xmm1);
    case idiv: return a.fdiv(size, xmm0, xmm1);
    case irem: return emit_float_remainder(a, size);
    default: UNREACHABLE();
  }
}

void emit_conversion(TemplateAssembler& a, BasicType from, BasicType to) {
  Size from_size = operand_size(from);
  Size to_size = operand_size(to);
  if (is_floating(from) && is_floating(to)) return a.fconvert_from(from_size, xmm0, xmm0);
  if (is_floating(to)) {
    a.xorps(xmm0, xmm0);
    return a.int_to_float(to_size, from_size, xmm0, rax);
  }
  if (!is_floating(from))
    return to == BasicType::long_ ? a.movsx(qword, dword, rax, rax) : a.load_extended(to, rax, rax);
  Label& done = a.new_label();
  Label& special = a.out_of_line([=, &a, &done] { a.saturate_float(to_size, from_size, rax, xmm0, done); });
  a.truncate_float(to_size, from_size, rax, xmm0, special);
  a.bind(done);
}

void emit_comparison(TemplateAssembler& a, Bytecode code, Size size) {
  if (code == lcmp) {
    a.pop_pair(rcx);
    a.cmp(qword, rcx, rax);
    a.set(Condition::greater, rax);
    a.set(Condition::less, rcx);
    a.sub(byte, rax, rcx);
    return a.movsx(dword, byte, rax, rax);
  }
  // NaN sets the flags as "below" does, so where it counts as greater the comparison is turned round.
  bool is_nan_greater = code == fcmpg || code == dcmpg;
  pop_left_float(a, size);
  a.xor_(dword, rax, rax);
  is_nan_greater ? a.fcompare(size, xmm1, xmm0) : a.fcompare(size, xmm0, xmm1);
  a.set(Condition::above, rax);
  a.sbb(dword, rax, 0);
  if (is_nan_greater) a.neg(dword, rax);
}

}  // namespace

void emit_arithmetic(TemplateAssembler& a, Bytecode code) {
  BasicType operand = type_of_letter(facts_of(code).pops[0]);
  BasicType result = type_of_letter(facts_of(code).pushes[0]);
  if (code >= lcmp) {
    emit_comparison(a, code, operand_size(operand));
  } else if (code >= i2b) {
    constexpr BasicType narrow[] = {BasicType::byte, BasicType::char_, BasicType::short_};
    emit_conversion(a, operand, narrow[static_cast<int>(code) - static_cast<int>(i2b)]);
  } else if (code >= i2l) {
    emit_conversion(a, operand, result);
  } else if (is_floating(operand)) {
    emit_float_operation(a, int_form(code), operand_size(operand));
  } else {
    emit_integer_operation(a, int_form(code), operand_size(operand));
  }
  a.top = top_of(result);
}

}  // namespace carafe::x86_64
