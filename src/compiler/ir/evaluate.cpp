// Arithmetic at compile time, with the very results that Java gives at run time.

#include "compiler/ir/simplify.h"

namespace carafe::compiler {
namespace {

template <typename Signed>
std::optional<int64_t> evaluate_integers(const Node& node, Signed a, Signed b) {
  using Unsigned = std::make_unsigned_t<Signed>;
  auto x = static_cast<Unsigned>(a);
  auto y = static_cast<Unsigned>(b);
  auto count = static_cast<int>(y % (8 * sizeof y));
  switch (node.op) {
    case Op::add: return x + y;
    case Op::subtract: return x - y;
    case Op::multiply: return x * y;
    case Op::divide: return b == 0 ? std::optional<int64_t>() : b == -1 ? static_cast<Signed>(0 - x) : a / b;
    case Op::remainder: return b == 0 ? std::optional<int64_t>() : b == -1 ? 0 : a % b;
    case Op::negate: return 0 - x;
    case Op::multiply_high: return static_cast<int64_t>((__int128{a} * b) >> 64);
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::shift_left: return x << count;
    case Op::shift_right: return a >> count;
    case Op::shift_right_unsigned: return x >> count;
    case Op::rotate_left: return std::rotl(x, count);
    case Op::leading_zeros: return std::countl_zero(x);
    case Op::trailing_zeros: return std::countr_zero(x);
    case Op::bit_count: return std::popcount(x);
    case Op::reverse_bytes: return __builtin_bswap64(x) >> (64 - (8 * sizeof x));
    case Op::reinterpret: return a;
    case Op::narrow:
      if (node.narrowed == BasicType::char_) return static_cast<uint16_t>(a);
      return node.narrowed == BasicType::byte ? static_cast<int8_t>(a) : static_cast<int16_t>(a);
    case Op::convert:
      if (node.kind() == Kind::f32) return std::bit_cast<uint32_t>(static_cast<float>(a));
      return node.kind() == Kind::f64 ? std::bit_cast<int64_t>(static_cast<double>(a)) : a;
    default: return std::nullopt;
  }
}

template <typename Integer>
int64_t saturate(double value) {
  constexpr Integer lowest = std::numeric_limits<Integer>::min();
  if (value >= -static_cast<double>(lowest)) return std::numeric_limits<Integer>::max();
  return value <= static_cast<double>(lowest) ? lowest : static_cast<Integer>(value);
}

int64_t bits_of(float value) { return std::bit_cast<uint32_t>(value); }
int64_t bits_of(double value) { return std::bit_cast<int64_t>(value); }

// Which NaN an operation gives is the processor's affair, so none is made or used here.
template <typename Float>
std::optional<int64_t> evaluate_floats(const Node& node, Float a, Float b) {
  if (node.op == Op::reinterpret) return node.input(0)->bits;
  if (__builtin_isnan(a) || __builtin_isnan(b)) return std::nullopt;
  Float result = 0;
  switch (node.op) {
    case Op::add: result = a + b; break;
    case Op::subtract: result = a - b; break;
    case Op::multiply: result = a * b; break;
    case Op::divide: result = a / b; break;
    case Op::negate: result = -a; break;
    case Op::convert:
      if (is_integer(node.kind())) return node.kind() == Kind::i32 ? saturate<int32_t>(a) : saturate<int64_t>(a);
      return node.kind() == Kind::f32 ? bits_of(static_cast<float>(a)) : bits_of(static_cast<double>(a));
    default: return std::nullopt;
  }
  return __builtin_isnan(result) ? std::nullopt : std::optional(bits_of(result));
}

}  // namespace

std::optional<int64_t> evaluate(const Node& node) {
  int64_t a = node.inputs.front()->bits;
  int64_t b = node.inputs.back()->bits;
  auto as_float = [](int64_t bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); };
  switch (node.input(0)->kind()) {
    case Kind::i32: return evaluate_integers(node, static_cast<int32_t>(a), static_cast<int32_t>(b));
    case Kind::i64: return evaluate_integers(node, a, b);
    case Kind::f32: return evaluate_floats(node, as_float(a), as_float(b));
    default: return evaluate_floats(node, std::bit_cast<double>(a), std::bit_cast<double>(b));
  }
}

}  // namespace carafe::compiler
