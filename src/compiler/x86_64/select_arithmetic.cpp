// Arithmetic and conversions. Most x86 instructions overwrite an input, so the first input is copied to the result;
// the allocator makes that copy idle whenever the input dies there.
#include "compiler/x86_64/selector.h"
#include "machine/cpu_features.h"

namespace carafe::x86_64 {
namespace {

bool may_be(const Node* node, int32_t value) {
  if (node->is_number()) return node->bits == value;
  return node->kind() != Kind::i32 || (node->type.low <= value && value <= node->type.high);
}

// Copies one input of a two-address instruction to its result, and returns the other.
Use start_in_result(CodeEmitter& code, Use out, Use left, Use right) {
  if (out.is_with(right)) return left;  // Only if the operation commutes, since `right` is late otherwise.
  code.move(out, left);
  return right;
}

void shift_by_number(CodeEmitter& code, Op op, Size size, Register value, int count) {
  switch (op) {
    case Op::shift_left: return code.shl(size, value, count);
    case Op::shift_right: return code.sar(size, value, count);
    case Op::shift_right_unsigned: return code.shr(size, value, count);
    default: return code.rol(size, value, count);
  }
}

void shift_by_cl(CodeEmitter& code, Op op, Size size, Register value) {
  switch (op) {
    case Op::shift_left: return code.shl_cl(size, value);
    case Op::shift_right: return code.sar_cl(size, value);
    case Op::shift_right_unsigned: return code.shr_cl(size, value);
    default: return code.rol_cl(size, value);
  }
}

}  // namespace

// `operate(code, size, to, from)` takes an Operand or a number.
template <typename Operate>
void Selector::select_binary(const Node& node, Operate operate) {
  const Use left = any(node.input(0));
  const Use right =
      any_or_immediate(node.input(1), node.has(compiler::effect::commutes) ? Role::input : Role::late_input);
  const Use out = result(node);
  emit([=, size = size_of(node.kind())](CodeEmitter& code) {
    const Use other = start_in_result(code, out, left, right);
    other.is_immediate() ? operate(code, size, out.reg(), other.immediate)
                         : operate(code, size, out.reg(), code.operand(other));
  });
}

void Selector::select_add(const Node& node) {
  const Use left = any(node.input(0));
  const Use right = any_or_immediate(node.input(1));
  const Use out = result(node);
  emit([=, size = size_of(node.kind())](CodeEmitter& code) {
    if (left.is_register() && !out.is_with(left) && !out.is_with(right)) {
      if (right.is_immediate()) return code.lea(size, out.reg(), Address{left.reg(), right.immediate});
      if (right.is_register()) return code.lea(size, out.reg(), Address{left.reg(), right.reg(), 0});
    }
    const Use other = start_in_result(code, out, left, right);
    other.is_immediate() ? code.add(size, out.reg(), other.immediate) : code.add(size, out.reg(), code.operand(other));
  });
}

void Selector::select_logic(const Node& node) {
  for (Size kept : {byte, word, dword}) {
    const int64_t mask = (int64_t{1} << (8 << static_cast<int>(kept))) - 1;
    if (node.op != Op::bit_and || !node.input(1)->is_number(mask)) continue;
    const Use in = any(node.input(0));
    const Use out = result(node);
    return emit([=](CodeEmitter& code) { code.movzx(kept, out.reg(), code.operand(in)); });
  }
  select_binary(node, [op = node.op](CodeEmitter& code, Size size, Register to, auto from) {
    switch (op) {
      case Op::subtract: return code.sub(size, to, from);
      case Op::bit_and: return code.and_(size, to, from);
      case Op::bit_or: return code.or_(size, to, from);
      default: return code.xor_(size, to, from);
    }
  });
}

void Selector::select_multiply(const Node& node) {
  const Size size = size_of(node.kind());
  const int32_t factor = immediate_of(node.input(1)).value_or(0);
  if (factor == 3 || factor == 5 || factor == 9) {
    const Use in = in_register(node.input(0));
    const Use out = result(node);
    const int shift = std::countr_zero<uint32_t>(factor - 1);
    return emit([=](CodeEmitter& code) { code.lea(size, out.reg(), Address{in.reg(), in.reg(), shift}); });
  }
  if (factor > 0 && std::has_single_bit(static_cast<uint32_t>(factor) + 1)) {
    const Use in = late_register(node.input(0));
    const Use out = result(node);
    return emit([=](CodeEmitter& code) {
      code.move(out, in);
      code.shl(size, out.reg(), std::countr_one<uint32_t>(factor));
      code.sub(size, out.reg(), in.reg());
    });
  }
  const Use left = any(node.input(0));
  const Use right = any_or_immediate(node.input(1));
  const Use out = result(node);
  emit([=](CodeEmitter& code) {
    if (right.is_immediate()) return code.imul(size, out.reg(), code.operand(left), right.immediate);
    code.imul(size, out.reg(), code.operand(start_in_result(code, out, left, right)));
  });
}

void Selector::select_multiply_high(const Node& node) {
  const Use left = late_any(node.input(0));
  const Use right = any(node.input(1));
  const Use out = result(node, place_of(rdx));
  clobber(registers(rax, rdx));
  emit([=](CodeEmitter& code) {
    code.move(rax, right);
    code.imul(qword, code.operand(left));
    code.move(out, place_of(rdx));
  });
}

void Selector::select_division(const Node& node) {
  const bool is_remainder = node.op == Op::remainder;
  const Size size = size_of(node.kind());
  // The processor faults on MIN / -1.
  const bool may_overflow = may_be(node.input(1), -1) && (size == qword || may_be(node.input(0), INT32_MIN));
  const Place outcome = place_of(is_remainder ? rdx : rax);
  const Use dividend = any(node.input(0));
  const Use divisor = late_any(node.input(1));
  const Use out = result(node, outcome);
  clobber(registers(rax, rdx));
  emit([=](CodeEmitter& code) {
    code.move(rax, dividend);
    Label* done = nullptr;
    if (may_overflow) {
      auto [by_minus_one, back] =
          code.slow_path([=, &code] { is_remainder ? code.xor_(dword, rdx, rdx) : code.neg(size, rax); });
      code.cmp(size, code.operand(divisor), -1);
      code.jump_if(Condition::equal, by_minus_one);
      done = &back;
    }
    code.extend_into_rdx(size);
    code.idiv(size, code.operand(divisor));
    if (done) code.bind(*done);
    code.move(out, outcome);
  });
}

void Selector::select_shift(const Node& node) {
  const Op op = node.op;
  const Size size = size_of(node.kind());
  const Node* count_node = node.input(1);
  if (count_node->is_number()) {
    const Use in = any(node.input(0));
    const Use out = result(node);
    const int count = static_cast<int>(count_node->bits) & (size == qword ? 63 : 31);
    return emit([=](CodeEmitter& code) {
      code.move(out, in);
      shift_by_number(code, op, size, out.reg(), count);
    });
  }
  if (op != Op::rotate_left && request_cpu_feature(CpuFeature::bmi2)) {
    const Use in = any(node.input(0));
    const Use count = in_register(count_node);
    const Use out = result(node);
    const auto shift =
        op == Op::shift_left ? &Assembler::shlx : (op == Op::shift_right ? &Assembler::sarx : &Assembler::shrx);
    return emit([=](CodeEmitter& code) { (code.*shift)(size, out.reg(), code.operand(in), count.reg()); });
  }
  const Use in = late_any(node.input(0));
  const Use count = any(count_node);
  const Use out = result(node);
  clobber(registers(rcx));
  emit([=](CodeEmitter& code) {
    code.move(rcx, count);
    code.move(out, in);
    shift_by_cl(code, op, size, out.reg());
  });
}

void Selector::select_unary(const Node& node) {
  const Use in = any(node.input(0));
  const Use out = result(node);
  emit([=, &node, size = size_of(node.input(0)->kind())](CodeEmitter& code) {
    switch (node.op) {
      case Op::leading_zeros: return code.lzcnt(size, out.reg(), code.operand(in));
      case Op::trailing_zeros: return code.tzcnt(size, out.reg(), code.operand(in));
      case Op::bit_count: return code.popcnt(size, out.reg(), code.operand(in));
      case Op::narrow: return code.load_extended(node.narrowed, out.reg(), code.operand(in));
      case Op::negate: code.move(out, in); return code.neg(size, out.reg());
      case Op::reverse_bytes: code.move(out, in); return code.bswap(size, out.reg());
      default: UNREACHABLE();
    }
  });
}

void Selector::select_float_binary(const Node& node) {
  const Use left = any(node.input(0));
  const Use right = node.has(compiler::effect::commutes) ? any(node.input(1)) : late_any(node.input(1));
  const Use out = result(node);
  emit([=, op = node.op, size = size_of(node.kind())](CodeEmitter& code) {
    const XmmOperand other = code.xmm_operand(start_in_result(code, out, left, right));
    switch (op) {
      case Op::add: return code.fadd(size, out.xmm(), other);
      case Op::subtract: return code.fsub(size, out.xmm(), other);
      case Op::multiply: return code.fmul(size, out.xmm(), other);
      case Op::divide: return code.fdiv(size, out.xmm(), other);
      default: UNREACHABLE();
    }
  });
}

// These keep the upper half of their destination. Working in place avoids a wait for whatever wrote it last.
void Selector::select_float_unary(const Node& node) {
  const Use in = any(node.input(0));
  const Use out = result(node);
  emit([=, op = node.op, size = size_of(node.input(0)->kind())](CodeEmitter& code) {
    const Xmm value = out.xmm();
    const int64_t sign = size == qword ? INT64_MIN : int64_t{1} << 31;
    code.move(out, in);
    if (op == Op::negate || op == Op::absolute) {
      code.fmov(qword, scratch_xmm, code.constant(op == Op::negate ? sign : ~sign));
    }
    switch (op) {
      case Op::negate: return code.xorps(value, scratch_xmm);
      case Op::absolute: return code.andps(value, scratch_xmm);
      case Op::square_root: return code.fsqrt(size, value, value);
      case Op::round_down: return code.fround(size, value, value, Rounding::down);
      case Op::round_up: return code.fround(size, value, value, Rounding::up);
      case Op::round_even: return code.fround(size, value, value, Rounding::nearest);
      case Op::convert: return code.fconvert_from(size, value, value);
      default: UNREACHABLE();
    }
  });
}

// The processor's own instructions are right unless an input is NaN or both are zero, and then they compare as equal.
void Selector::select_float_extreme(const Node& node) {
  const Use left = any(node.input(0));
  const Use right = late_register(node.input(1));
  const Use out = result(node);
  emit([=, is_minimum = node.op == Op::minimum, size = size_of(node.kind())](CodeEmitter& code) {
    auto [special, done] = code.slow_path([=, &code] {
      // Math gives the first of its arguments that is NaN, bit for bit.
      Label settled;
      code.fcompare(size, out.xmm(), out.xmm());
      code.jump_if(Condition::parity, settled, Reach::short_);
      is_minimum ? code.orps(out.xmm(), right.xmm()) : code.andps(out.xmm(), right.xmm());
      code.fcompare(size, right.xmm(), right.xmm());
      code.jump_if(Condition::no_parity, settled, Reach::short_);
      code.movaps(out.xmm(), right.xmm());
      code.bind(settled);
    });
    code.move(out, left);
    code.fcompare(size, out.xmm(), right.xmm());
    code.jump_if(Condition::equal, special);
    is_minimum ? code.fmin(size, out.xmm(), right.xmm()) : code.fmax(size, out.xmm(), right.xmm());
    code.bind(done);
  });
}

void Selector::select_multiply_add(const Node& node) {
  const Use left = late_register(node.input(0));
  const Use right = late_any(node.input(1));
  const Use addend = any(node.input(2));
  const Use out = result(node);
  emit([=, size = size_of(node.kind())](CodeEmitter& code) {
    code.move(out, addend);
    code.fma(size, out.xmm(), left.xmm(), code.xmm_operand(right));
  });
}

void Selector::select_convert(const Node& node) {
  const Node* input = node.input(0);
  const Size to = size_of(node.kind());
  const Size from = size_of(input->kind());
  if (is_floating(input->kind())) {
    if (is_floating(node.kind())) return select_float_unary(node);
    const Use in = in_register(input);
    const Use out = result(node);
    return emit([=](CodeEmitter& code) {
      Label& done = code.new_label();
      Label& special =
          code.out_of_line([=, &code, &done] { code.saturate_float(to, from, out.reg(), in.xmm(), done); });
      code.truncate_float(to, from, out.reg(), in.xmm(), special);
      code.bind(done);
    });
  }
  const Use in = any(input);
  const Use out = result(node);
  emit([=, to_float = is_floating(node.kind())](CodeEmitter& code) {
    if (to_float) {
      code.xorps(out.xmm(), out.xmm());
      return code.int_to_float(to, from, out.xmm(), code.operand(in));
    }
    if (to == dword) return code.mov(dword, out.reg(), code.operand(in));
    input->type.low >= 0 ? code.move(out, in) : code.movsx(qword, dword, out.reg(), code.operand(in));
  });
}

void Selector::select_reinterpret(const Node& node) {
  const bool is_from_float = is_floating(node.input(0)->kind());
  const Use in = in_register(node.input(0));
  const Use out = result(node);
  emit([=, size = size_of(node.kind())](CodeEmitter& code) {
    is_from_float ? code.fmov(size, out.reg(), in.xmm()) : code.move(out, in);
  });
}

}  // namespace carafe::x86_64
