// The operations on numbers, with the meaning that ir/operations.h gives them. No floating-point one has a flag that
// lets LLVM reorder or fuse it, and none is left undefined for any input that the graph allows.
#include "compiler/llvm/lowering.h"

namespace carafe::compiler {
namespace {

// In the order of Condition.
constexpr std::string_view integer_relations[] = {"eq", "ne", "slt", "sge", "sgt", "sle", "ult", "uge", "ugt", "ule"};
constexpr std::string_view float_relations[] = {"oeq", "une", "olt", "oge", "ogt", "ole", "ult", "uge", "ugt", "ule"};

int width_of(Kind kind) { return takes_two_slots(kind) ? 64 : 32; }

}  // namespace

Lowering::Text Lowering::arithmetic(const Node& node) {
  switch (node.op) {
    case Op::thread: return format("add i64 {}, 0", thread());
    case Op::heap_base: return format("add i64 {}, 0", heap_base());
    case Op::add: return binary(node, never_wraps(node) ? "add nsw" : "add", "fadd");
    case Op::subtract: return binary(node, "sub", "fsub");
    case Op::multiply: return binary(node, "mul", "fmul");
    case Op::divide:
    case Op::remainder: return is_floating(node.kind()) ? binary(node, {}, "fdiv") : division(node);
    case Op::negate:
      if (is_floating(node.kind())) return format("fneg {}", typed(node.input(0)));
      return format("mul {}, -1", typed(node.input(0)));
    case Op::multiply_high: return high_product(node);
    case Op::bit_and: return binary(node, "and");
    case Op::bit_or: return binary(node, "or");
    case Op::bit_xor: return binary(node, "xor");
    case Op::shift_left: return shift(node, "shl");
    case Op::shift_right: return shift(node, "ashr");
    case Op::shift_right_unsigned: return shift(node, "lshr");
    case Op::rotate_left: return shift(node, {});
    case Op::leading_zeros: return bit_count(node, "ctlz", ", i1 false");
    case Op::trailing_zeros: return bit_count(node, "cttz", ", i1 false");
    case Op::bit_count: return bit_count(node, "ctpop", {});
    case Op::reverse_bytes: return intrinsic(node, "bswap");
    case Op::absolute: return intrinsic(node, "fabs");
    case Op::square_root: return intrinsic(node, "sqrt");
    case Op::minimum: return intrinsic(node, "minimum");
    case Op::maximum: return intrinsic(node, "maximum");
    case Op::multiply_add: return intrinsic(node, "fma");
    case Op::round_down: return intrinsic(node, "floor");
    case Op::round_up: return intrinsic(node, "ceil");
    case Op::round_even: return intrinsic(node, "roundeven");
    case Op::convert: return conversion(node);
    case Op::reinterpret: return format("bitcast {} to {}", typed(node.input(0)), type_of(node.kind()));
    case Op::narrow: {
      const int bits = 8 * size_of(node.narrowed);
      const Text cut = temporary("trunc {} to i{}", typed(node.input(0)), bits);
      return format("{} i{} {} to i32", node.narrowed == BasicType::char_ ? "zext" : "sext", bits, cut);
    }
    case Op::compare: return format("zext i1 {} to i32", test(node));
    case Op::select: {
      const Text holds = test(node);
      return format("select i1 {}, {}, {}", holds, typed(node.input(2)), typed(node.input(3)));
    }
    default: UNREACHABLE();
  }
}

Lowering::Text Lowering::binary(const Node& node, std::string_view of_integers, std::string_view of_floats) {
  return format("{} {}, {}", is_floating(node.kind()) ? of_floats : of_integers, typed(node.input(0)),
                value(node.input(1)));
}

// LLVM's parser declares it, by the types of its arguments.
Lowering::Text Lowering::intrinsic(const Node& node, std::string_view name, std::string_view more_arguments) {
  Text arguments;
  for (Node* input : node.inputs) arguments += ", " + typed(input);
  return format("call {} @llvm.{}({}{})", type_of(node.input(0)->kind()), name, arguments.substr(2), more_arguments);
}

// LLVM leaves MIN / -1 undefined.
Lowering::Text Lowering::division(const Node& node) {
  Node* dividend = node.input(0);
  Node* divisor = node.input(1);
  const std::string_view type = type_of(node.kind());
  const std::string_view name = node.op == Op::divide ? "sdiv" : "srem";
  const int64_t least = node.kind() == Kind::i32 ? INT32_MIN : INT64_MIN;
  const Text is_least = temporary("icmp eq {}, {}", typed(dividend), least);
  const Text overflows = temporary("and i1 {}, {}", is_least, temporary("icmp eq {}, -1", typed(divisor)));
  const Text safe = temporary("select i1 {}, {} 1, {}", overflows, type, typed(divisor));
  return format("{} {}, {}", name, typed(dividend), safe);
}

Lowering::Text Lowering::high_product(const Node& node) {
  const Text left = temporary("sext {} to i128", typed(node.input(0)));
  const Text right = temporary("sext {} to i128", typed(node.input(1)));
  return format("trunc i128 {} to i64", temporary("lshr i128 {}, 64", temporary("mul i128 {}, {}", left, right)));
}

// Without a name it rotates.
Lowering::Text Lowering::shift(const Node& node, std::string_view name) {
  Text count = temporary("and {}, {}", typed(node.input(1)), width_of(node.kind()) - 1);
  if (node.kind() == Kind::i64) count = temporary("zext i32 {} to i64", count);
  if (!name.empty()) return format("{} {}, {}", name, typed(node.input(0)), count);
  return format("call {0} @llvm.fshl({1}, {1}, {0} {2})", type_of(node.kind()), typed(node.input(0)), count);
}

Lowering::Text Lowering::bit_count(const Node& node, std::string_view name, std::string_view more_arguments) {
  const Text call = intrinsic(node, name, more_arguments);
  return node.input(0)->kind() == Kind::i32 ? call : format("trunc i64 {} to i32", temporary("{}", call));
}

Lowering::Text Lowering::conversion(const Node& node) {
  const Kind from = node.input(0)->kind();
  const Kind to = node.kind();
  if (is_floating(from) && is_integer(to)) return truncation(node);
  std::string_view name = "sitofp";
  if (is_floating(from)) name = to == Kind::f64 ? "fpext" : "fptrunc";
  if (is_integer(to)) name = to == Kind::i64 ? "sext" : "trunc";
  return format("{} {} to {}", name, typed(node.input(0)), type_of(to));
}

// Spelled out, as LLVM does not vectorise its own saturating conversion.
Lowering::Text Lowering::truncation(const Node& node) {
  const Text number = typed(node.input(0));
  const std::string_view type = type_of(node.kind());
  const bool is_int = node.kind() == Kind::i32;
  const std::string_view beyond = is_int ? "2147483648.0" : "9223372036854775808.0";
  auto unless = [&](std::string_view relation, std::string_view bound, int64_t result, const Text& otherwise) {
    const Text holds = temporary("fcmp {} {}, {}", relation, number, bound);
    return format("select i1 {0}, {1} {2}, {1} {3}", holds, type, result, temporary("{}", otherwise));
  };
  const Text plain = format("fptosi {} to {}", number, type);
  const Text bounded = unless("oge", beyond, is_int ? INT32_MAX : INT64_MAX,
                              unless("olt", format("-{}", beyond), is_int ? INT32_MIN : INT64_MIN, plain));
  return unless("uno", "0.0", 0, bounded);
}

Lowering::Text Lowering::test(const Node& node) {
  const auto relation = static_cast<size_t>(node.condition);
  const bool is_float = is_floating(node.input(0)->kind());
  return temporary("{} {} {}, {}", is_float ? "fcmp" : "icmp",
                   (is_float ? float_relations : integer_relations)[relation], typed(node.input(0)),
                   value(node.input(1)));
}

}  // namespace carafe::compiler
