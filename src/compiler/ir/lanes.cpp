#include "compiler/ir/lanes.h"

#include <limits>

#include "object/object.h"

namespace carafe::compiler {
namespace {

using enum VectorOp;

constexpr int half_size = vector_size / 2;

BasicType integer_of(int size) {
  constexpr BasicType types[] = {BasicType::byte, BasicType::short_, BasicType::int_, BasicType::long_};
  return types[std::countr_zero<unsigned>(size)];
}

}  // namespace

Lanes Lanes::integral() const { return of(integer_of(size())); }

Node* Lanes::step(VectorOp op, std::initializer_list<Node*> inputs, int32_t number) const {
  return step_from(type_, op, inputs, number);
}

Node* Lanes::step_from(BasicType from, VectorOp op, std::initializer_list<Node*> inputs, int32_t number) const {
  emit_.graph.has_vectors = true;
  Node* node = emit_.graph.make(Op::lanewise, op == first_word || op == sign_bits ? Kind::i64 : Kind::vector, inputs);
  const auto widest = static_cast<uint8_t>(std::max({half_size, bytes(), of(from).bytes()}));
  node->lanewise = {.op = op, .type = type_, .other = from, .bytes = widest, .number = number};
  return emit_.add(node);
}

int64_t Lanes::floating_bits(double value) const {
  return size() == 8 ? std::bit_cast<int64_t>(value) : std::bit_cast<int32_t>(static_cast<float>(value));
}

// The class library passes every number as a long, which need not be worked out.
Node* Lanes::broadcast(Node* number) const {
  number = unrefined(number);
  if (number->is_number()) return constant(number->bits);
  if (number->op == Op::convert && number->input(0)->kind() == Kind::i32 && number->kind() == Kind::i64 && size() < 8)
    return broadcast(number->input(0));
  return step(VectorOp::broadcast, {number->op == Op::reinterpret ? number->input(0) : number});
}

// As longs, equal constants of all types are one value.
Node* Lanes::constant(int64_t bits) const {
  const uint64_t lane_mask = UINT64_MAX >> (64 - (8 * size()));
  const uint64_t repeated = (bits & lane_mask) * (UINT64_MAX / lane_mask);
  return as(BasicType::long_).step(VectorOp::broadcast, {emit_.graph.i64(static_cast<int64_t>(repeated))});
}

Node* Lanes::sequence() const {
  return convert_from(BasicType::byte, of(BasicType::byte).step(VectorOp::sequence, {}));
}

// What starts there, up to the end of that half, moves to the start.
Node* Lanes::from_byte(Node* vector, int offset) const {
  if (offset >= half_size) vector = whole(BasicType::long_).step(swap_halves, {vector});
  return offset % half_size == 0 ? vector : Lanes(emit_, type_, 1).step(drop_bytes, {vector}, offset % half_size);
}

Node* Lanes::lane(Node* vector, int index) const {
  Node* word = step(first_word, {from_byte(vector, index * size())});
  return size() == 8 ? word : emit_.convert(Kind::i64, emit_.narrow(type_, emit_.convert(Kind::i32, word)));
}

Node* Lanes::with_lane(Node* vector, int index, Node* number) const {
  const Lanes integers = integral();
  return blend(vector, broadcast(number), integers.step(equal, {integers.sequence(), integers.constant(index)}));
}

Node* Lanes::trimmed(Node* vector) const {
  if (bytes() == vector_size) return vector;
  const Lanes all = whole(BasicType::byte);
  return all.step(bit_and, {vector, all.step(greater, {all.constant(bytes()), all.sequence()})});
}

Node* Lanes::access(Op op, Access access, std::span<Node* const> inputs) const {
  emit_.graph.has_vectors = true;
  Node* mask = inputs.back();
  Node* node = emit_.graph.make(op, op == Op::vector_load ? Kind::vector : Kind::none,
                                inputs.first(inputs.size() - (mask ? 0 : 1)));
  if (mask && bytes() < half_size) node->inputs.back() = trimmed(mask);
  node->access = access;
  node->access.type = type_;
  node->access.vector_bytes = bytes();
  emit_.add(node);
  // What lies within an array has no negative index, so that needs no widening.
  Node*& index = node->inputs[1];
  const bool is_element = !mask && !access.is_unsafe && node->access.offset == Array::elements_offset;
  if (is_element && index->op == Op::convert && index->input(0)->kind() == Kind::i32) index = index->input(0);
  return node;
}

Node* Lanes::load(Access access, Node* base, Node* index, Node* mask) const {
  return this->access(Op::vector_load, access, std::array{base, index, mask});
}

Node* Lanes::store(Access access, Node* base, Node* index, Node* vector, Node* mask) const {
  return this->access(Op::vector_store, access, std::array{base, index, vector, mask});
}

Node* Lanes::combine(VectorOp op, Node* a, Node* b) const {
  if (op == VectorOp::multiply) return multiply(a, b);
  if (op == minimum || op == maximum) return extreme(op, a, b);
  return op == divide && !is_floating() ? nullptr : step(op, {a, b});
}

Node* Lanes::multiply(Node* a, Node* b) const {
  if (type_ == BasicType::byte) {
    const Lanes pairs = as(BasicType::short_);
    Node* lower = pairs.keep(pairs.multiply(a, b), 0x00ff);
    return step(bit_or, {lower, pairs.multiply(pairs.shift(shift_right_unsigned, a, 8), pairs.keep(b, 0xff00))});
  }
  if (type_ != BasicType::long_) return step(VectorOp::multiply, {a, b});
  Node* one_way = step(multiply_halves, {shift(shift_right_unsigned, a, 32), b});
  Node* other_way = step(multiply_halves, {shift(shift_right_unsigned, b, 32), a});
  Node* upper = shift(shift_left, step(add, {one_way, other_way}), 32);
  return step(add, {upper, step(multiply_halves, {a, b})});
}

// The two ways of a floating-point minimum differ only for NaN and for zeros, and then their bits together are right.
Node* Lanes::extreme(VectorOp op, Node* a, Node* b) const {
  if (type_ == BasicType::long_) {
    Node* is_greater = step(greater, {a, b});
    return op == minimum ? blend(a, b, is_greater) : blend(b, a, is_greater);
  }
  if (!is_floating()) return step(op, {a, b});
  if (op == maximum) return negate(extreme(minimum, negate(a), negate(b)));
  return step(bit_or, {step(minimum, {a, b}), step(minimum, {b, a})});
}

Node* Lanes::unsigned_extreme(VectorOp op, Node* a, Node* b) const {
  return flip(extreme(op, flip(a, sign_bit()), flip(b, sign_bit())), sign_bit());
}

Node* Lanes::negate(Node* vector) const {
  return is_floating() ? flip(vector, sign_bit()) : step(subtract, {constant(0), vector});
}

Node* Lanes::absolute(Node* vector) const {
  return is_floating() ? keep(vector, ~sign_bit()) : extreme(maximum, vector, negate(vector));
}

// Adds neighbouring fields, which double in width.
Node* Lanes::count_bits(Node* vector) const {
  for (int width = 1; width < 8 * size(); width *= 2) {
    const auto lower_fields = static_cast<int64_t>(UINT64_MAX / ((uint64_t{1} << width) + 1));
    Node* upper = as(BasicType::long_).shift(shift_right_unsigned, vector, width);
    vector = step(add, {keep(vector, lower_fields), keep(upper, lower_fields)});
  }
  return vector;
}

Node* Lanes::shift(VectorOp op, Node* vector, Node* count) const {
  const bool is_by_lane = count->kind() == Kind::vector;
  if (is_by_lane && size() < 4) return nullptr;
  if (op == shift_right && (size() == 1 || size() == 8)) {
    Node* sign = shift(shift_right_unsigned, constant(sign_bit()), count);
    return step(subtract, {step(bit_xor, {shift(shift_right_unsigned, vector, count), sign}), sign});
  }
  if (size() == 1) {
    Node* own_bits = emit_(op == shift_left ? Op::shift_left : Op::shift_right, emit_.graph.i32(0xff), count);
    return step(bit_and, {as(BasicType::short_).shift(op, vector, count), broadcast(own_bits)});
  }
  if (is_by_lane) {
    return step(op == shift_left ? shift_left_by : (op == shift_right ? shift_right_by : shift_right_unsigned_by),
                {vector, count});
  }
  if (count->is_number()) return step(op, {vector}, static_cast<int32_t>(count->bits));
  return step(op, {vector, step(first_lane, {count})});
}

Node* Lanes::rotate(bool goes_left, Node* vector, Node* count) const {
  const int last_bit = (8 * size()) - 1;
  Node* rest = count->kind() == Kind::vector ? keep(negate(count), last_bit)
                                             : emit_(Op::bit_and, emit_(Op::negate, count), emit_.graph.i32(last_bit));
  Node* upper = shift(shift_left, vector, goes_left ? count : rest);
  return upper ? step(bit_or, {upper, shift(shift_right_unsigned, vector, goes_left ? rest : count)}) : nullptr;
}

// A sum starts from a positive zero.
Node* Lanes::reduce(VectorOp op, Node* vector) const {
  if (count_ == 1) return lane(op == add && is_floating() ? step(add, {vector, constant(0)}) : vector, 0);
  const Lanes half(emit_, type_, count_ / 2);
  return half.reduce(op, half.combine(op, vector, from_byte(vector, half.bytes())));
}

Node* Lanes::identity(VectorOp op) const {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  switch (op) {
    case VectorOp::multiply: return constant(is_floating() ? floating_bits(1) : 1);
    case minimum: return constant(is_floating() ? floating_bits(infinity) : ~sign_bit());
    case maximum: return constant(is_floating() ? floating_bits(-infinity) : sign_bit());
    default: return constant(op == bit_and ? -1 : 0);
  }
}

// To integers of half the size.
Node* Lanes::halve(Node* vector) const {
  if (size() < 8) vector = keep(vector, (int64_t{1} << (4 * size())) - 1);
  Node* upper = bytes() > half_size ? from_byte(vector, half_size) : vector;
  return Lanes(emit_, integer_of(size() / 2), 1).step_from(type_, pack, {vector, upper});
}

// A NaN becomes zero, and what is too large the greatest int. That is no float, so there it is made of the least.
Node* Lanes::truncate_to_ints(Node* vector) const {
  const Lanes ints = of(BasicType::int_);
  Node* number = step(bit_and, {vector, step(equal, {vector, vector})});
  Node* limit = constant(floating_bits(INT32_MAX));
  if (size() == 8) return ints.step_from(type_, truncate, {step(minimum, {number, limit})});
  return step(bit_xor, {ints.step_from(type_, truncate, {number}), step(greater_equal, {number, limit})});
}

Node* Lanes::convert_each(BasicType from, Node* vector) const {
  const Lanes source = of(from);
  Node* result = nullptr;
  for (int index = 0; index < count_; index++) {
    Node* number = source.lane(vector, index);
    if (source.is_floating())
      number = emit_.add(Op::reinterpret, kind_of(from), {emit_.convert(kind_of(source.integral().type_), number)});
    number = emit_.convert(kind_of(type_), number);
    result = result ? with_lane(result, index, number) : broadcast(number);
  }
  return result;
}

Node* Lanes::convert_from(BasicType from, Node* vector) const {
  if (from == type_) return vector;
  const Lanes source = of(from);
  if (is_floating() == source.is_floating()) {
    if (is_floating() || size() > source.size()) return step_from(from, convert, {vector});
    return convert_from(integer_of(source.size() / 2), source.halve(vector));
  }
  if (from == BasicType::long_ || type_ == BasicType::long_) return convert_each(from, vector);
  if (source.is_floating()) return convert_from(BasicType::int_, source.truncate_to_ints(vector));
  return step_from(BasicType::int_, convert, {of(BasicType::int_).convert_from(from, vector)});
}

Node* Lanes::extend_unsigned_from(BasicType from, Node* vector) const {
  return step_from(from, convert_unsigned, {vector});
}

Node* Lanes::permute(Node* vector, Node* indexes) const {
  const Lanes integers = integral();
  indexes = integers.keep(indexes, count_ - 1);
  if (size() == 2 || size() == 8) {
    // Each lane is two of half the size.
    const int half_bits = 4 * size();
    Node* lower = integers.step(add, {indexes, indexes});
    Node* both = integers.step(bit_or, {lower, integers.shift(shift_left, lower, half_bits)});
    return as(integer_of(size() / 2)).permute(vector, integers.flip(both, int64_t{1} << half_bits));
  }
  if (size() == 4) return whole(BasicType::int_).step(VectorOp::permute, {indexes, vector});
  Node* near = step(VectorOp::permute, {vector, indexes});
  if (bytes() <= half_size) return near;
  Node* far = step(VectorOp::permute, {from_byte(vector, half_size), indexes});
  return blend(near, far, step(greater, {step(bit_xor, {indexes, sequence()}), constant(half_size - 1)}));
}

Node* Lanes::compare(Condition condition, Node* a, Node* b) const {
  switch (condition) {
    case Condition::equal: return step(equal, {a, b});
    case Condition::not_equal: return flip(step(equal, {a, b}), -1);
    case Condition::greater: return step(greater, {a, b});
    case Condition::greater_equal: return is_floating() ? step(greater_equal, {a, b}) : flip(step(greater, {b, a}), -1);
    case Condition::above: return compare(Condition::greater, flip(a, sign_bit()), flip(b, sign_bit()));
    case Condition::above_equal: return flip(compare(Condition::above, b, a), -1);
    default: return compare(mirrored(condition), b, a);
  }
}

Node* Lanes::blend(Node* otherwise, Node* where_set, Node* mask) const {
  return step(VectorOp::blend, {otherwise, where_set, mask});
}

Node* Lanes::bits_of(Node* mask) const {
  if (size() == 2) return of(BasicType::byte).bits_of(halve(mask));
  Node* bits = integral().step(sign_bits, {mask});
  return bytes() < half_size ? emit_(Op::bit_and, bits, emit_.graph.i64((1 << count_) - 1)) : bits;
}

// Each byte first gets the eight bits among which its own is.
Node* Lanes::mask_from_bits(Node* bits) const {
  const Lanes all = whole(BasicType::byte);
  Node* owners = all.shift(shift_right_unsigned, all.sequence(), 3);
  Node* spread = all.step(VectorOp::permute, {whole(BasicType::int_).broadcast(bits), owners});
  Node* own_bit = whole(BasicType::long_).constant(static_cast<int64_t>(0x8040201008040201));
  return integral().convert_from(BasicType::byte, all.step(equal, {all.step(bit_and, {spread, own_bit}), own_bit}));
}

Node* Lanes::booleans_of(Node* mask) const {
  const Lanes booleans = of(BasicType::byte);
  return booleans.keep(booleans.convert_from(integral().type_, mask), 1);
}

Node* Lanes::mask_from_booleans(Node* booleans) const {
  const Lanes source = of(BasicType::byte);
  return integral().convert_from(BasicType::byte, source.compare(Condition::not_equal, booleans, source.constant(0)));
}

}  // namespace carafe::compiler
