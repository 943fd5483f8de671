#include "compiler/x86_64/lanewise.h"

namespace carafe::x86_64 {
namespace {

// For bytes, shorts, ints, longs, floats and doubles.
Vector by_lane(BasicType type, std::array<Vector, 6> choices) {
  return choices[is_floating(type) ? 4 + (size_of(type) / 8) : std::countr_zero<unsigned>(size_of(type))];
}

Vector conversion(BasicType to, BasicType from) {
  using enum vector_form::Vector;
  switch (from) {
    case BasicType::byte: return by_lane(to, {none, vpmovsxbw, vpmovsxbd, vpmovsxbq});
    case BasicType::short_: return by_lane(to, {none, none, vpmovsxwd, vpmovsxwq});
    case BasicType::int_: return by_lane(to, {none, none, none, vpmovsxdq, vcvtdq2ps, vcvtdq2pd});
    case BasicType::long_: return by_lane(to, {none, none, store_vpmovqd, none, none, vcvtqq2pd});
    default: return by_lane(to, {none, none, none, none, vcvtpd2ps, vcvtps2pd});
  }
}

Vector zero_extension(BasicType to, BasicType from) {
  using enum vector_form::Vector;
  return by_lane(from, {by_lane(to, {none, vpmovzxbw, vpmovzxbd, vpmovzxbq}),
                        by_lane(to, {none, none, vpmovzxwd, vpmovzxwq}), vpmovzxdq});
}

Vector extending_load(BasicType lane, BasicType element) {
  if (size_of(element) == size_of(lane)) return Vector::vmovups;
  if (element == BasicType::char_) return zero_extension(lane, element);
  return conversion(lane, size_of(element) == 1 ? BasicType::byte : element);
}

// Each fails for a NaN.
void compare_floats(CodeEmitter& code, const Lanewise& operation, Xmm to, Xmm a, XmmOperand b) {
  constexpr int equal = 0x00;
  constexpr int greater_equal = 0x1d;
  constexpr int greater = 0x1e;
  code.vector(operation.type == BasicType::float_ ? Vector::vcmpps : Vector::vcmppd, operation.bytes, to, a, b);
  code.data(byte,
            operation.op == VectorOp::equal ? equal : (operation.op == VectorOp::greater ? greater : greater_equal));
}

void compare(CodeEmitter& code, const Lanewise& operation, Xmm to, Xmm a, XmmOperand b) {
  if (is_floating(operation.type)) return compare_floats(code, operation, to, a, b);
  if (operation.bytes < 64) return code.vector(instruction_for(operation), operation.bytes, to, a, b);
  const Xmm first_mask = xmm1;  // k1
  code.vector(instruction_for(operation), operation.bytes, first_mask, a, b);
  code.vector(operation.type == BasicType::int_ ? Vector::vpmovm2d : Vector::vpmovm2q, operation.bytes, to, first_mask);
}

}  // namespace

Vector broadcast_of(int size) {
  using enum vector_form::Vector;
  return std::array{vpbroadcastb, vpbroadcastw, vpbroadcastd, vpbroadcastq}[std::countr_zero<unsigned>(size)];
}

Vector instruction_for(const Lanewise& operation) {
  using enum vector_form::Vector;
  const BasicType type = operation.type;
  switch (operation.op) {
    case VectorOp::add: return by_lane(type, {vpaddb, vpaddw, vpaddd, vpaddq, vaddps, vaddpd});
    case VectorOp::subtract: return by_lane(type, {vpsubb, vpsubw, vpsubd, vpsubq, vsubps, vsubpd});
    case VectorOp::multiply: return by_lane(type, {none, vpmullw, vpmulld, vpmullq, vmulps, vmulpd});
    case VectorOp::divide: return by_lane(type, {none, none, none, none, vdivps, vdivpd});
    case VectorOp::minimum: return by_lane(type, {vpminsb, vpminsw, vpminsd, vpminsq, vminps, vminpd});
    case VectorOp::maximum: return by_lane(type, {vpmaxsb, vpmaxsw, vpmaxsd, vpmaxsq});
    case VectorOp::bit_and: return vpand;
    case VectorOp::bit_or: return vpor;
    case VectorOp::bit_xor: return vpxor;
    case VectorOp::multiply_add: return by_lane(type, {none, none, none, none, vfmadd231ps, vfmadd231pd});
    case VectorOp::shift_left_by: return by_lane(type, {none, none, vpsllvd, vpsllvq});
    case VectorOp::shift_right_by: return by_lane(type, {none, none, vpsravd, vpsravq});
    case VectorOp::shift_right_unsigned_by: return by_lane(type, {none, none, vpsrlvd, vpsrlvq});
    case VectorOp::bit_count: return by_lane(type, {none, none, vpopcntd, vpopcntq});
    case VectorOp::equal: return by_lane(type, {vpcmpeqb, vpcmpeqw, vpcmpeqd, vpcmpeqq});
    case VectorOp::greater: return by_lane(type, {vpcmpgtb, vpcmpgtw, vpcmpgtd, vpcmpgtq});
    case VectorOp::shift_left: return by_lane(type, {none, vpsllw, vpslld, vpsllq});
    case VectorOp::shift_right: return by_lane(type, {none, vpsraw, vpsrad, vpsraq});
    case VectorOp::shift_right_unsigned: return by_lane(type, {none, vpsrlw, vpsrld, vpsrlq});
    case VectorOp::square_root: return by_lane(type, {none, none, none, none, vsqrtps, vsqrtpd});
    case VectorOp::load: return extending_load(type, operation.other);
    case VectorOp::convert: return conversion(type, operation.other);
    case VectorOp::convert_unsigned: return zero_extension(type, operation.other);
    case VectorOp::truncate: return operation.other == BasicType::float_ ? vcvttps2dq : vcvttpd2dq;
    case VectorOp::multiply_halves: return vpmuludq;
    case VectorOp::blend: return vpblendvb;
    case VectorOp::pack: return by_lane(type, {vpackuswb, vpackusdw, vshufps});
    case VectorOp::permute: return by_lane(type, {vpshufb, none, vpermd});
    case VectorOp::swap_halves: return vpermq;
    case VectorOp::drop_bytes: return vpsrldq;
    case VectorOp::sign_bits: return by_lane(type, {vpmovmskb, none, vmovmskps, vmovmskpd});
    default: return broadcast_of(size_of(type));
  }
}

void emit_lanewise(CodeEmitter& code, const Lanewise& operation, Xmm to, Xmm a, XmmOperand b) {
  constexpr int upper_half_first = 0b01'00'11'10;
  constexpr int even_lanes = 0b10'00'10'00;
  const Vector instruction = instruction_for(operation);
  const int bytes = operation.bytes;
  switch (operation.op) {
    case VectorOp::equal:
    case VectorOp::greater:
    case VectorOp::greater_equal: return compare(code, operation, to, a, b);
    case VectorOp::shift_left:
    case VectorOp::shift_right:
    case VectorOp::shift_right_unsigned:
    case VectorOp::drop_bytes: return code.vector_with_number(instruction, bytes, to, a, operation.number);
    case VectorOp::swap_halves: return code.vector_with_number(instruction, bytes, to, a, upper_half_first);
    case VectorOp::square_root:
    case VectorOp::bit_count:
    case VectorOp::convert:
    case VectorOp::convert_unsigned:
    case VectorOp::truncate:
      return instruction == Vector::store_vpmovqd ? code.vector(instruction, bytes, a, to)
                                                  : code.vector(instruction, bytes, to, b);
    default:
      CHECK(instruction != Vector::none);
      code.vector(instruction, bytes, to, a, b);
      if (instruction == Vector::vshufps) code.data(byte, even_lanes);
  }
}

Address lane_numbers(CodeEmitter& code) {
  return Address{code.out_of_line([&code] {
    for (int lane = 0; lane < compiler::vector_size; lane++) code.data(byte, lane);
  })};
}

}  // namespace carafe::x86_64
