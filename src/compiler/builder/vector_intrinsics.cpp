// The Vector API's operations. The class library has checked bounds, species and divisors, and has masked the counts of
// shifts, before it calls one. What has no vector code runs the Java code that the library passes along with it.

#include "compiler/builder/vector_support.h"

namespace carafe::compiler {
namespace {

using Operator = VectorOperator;

std::optional<VectorOp> combining(Operator op) {
  switch (op) {
    case Operator::add: return VectorOp::add;
    case Operator::subtract: return VectorOp::subtract;
    case Operator::multiply: return VectorOp::multiply;
    case Operator::divide: return VectorOp::divide;
    case Operator::minimum: return VectorOp::minimum;
    case Operator::maximum: return VectorOp::maximum;
    case Operator::bit_and: return VectorOp::bit_and;
    case Operator::bit_or: return VectorOp::bit_or;
    case Operator::bit_xor: return VectorOp::bit_xor;
    default: return std::nullopt;
  }
}

// By the class library's numbers.
constexpr int32_t any_true = 4;
constexpr int32_t all_true = 2;
constexpr int32_t from_long = 1;
constexpr std::pair<int32_t, Condition> conditions[] = {
    {0, Condition::equal},        {1, Condition::greater},       {3, Condition::less},   {4, Condition::not_equal},
    {5, Condition::less_equal},   {7, Condition::greater_equal}, {17, Condition::above}, {19, Condition::below},
    {21, Condition::below_equal}, {23, Condition::above_equal}};

// What gives null has no vector code. It may have unboxed its operands all the same, which does no harm.
class VectorIntrinsic : VectorCall {
 public:
  VectorIntrinsic(const IntrinsicCall& call, const VectorCall& arguments)
      : VectorCall(arguments), call_(call), emit_(call.emit), graph_(call.graph), lanes_(subject.lanes(emit_)) {}

  Built build() {
    if (method == VectorMethod::store) return store() ? Built(nullptr) : std::nullopt;
    Node* result = compute();
    if (!result) return std::nullopt;
    if (result->kind() != Kind::vector) return emit_.convert(kind_of(call_.facts.result_type), result);
    const VectorClass& type =
        method == VectorMethod::compare ? mask_class : (method == VectorMethod::convert ? other : subject);
    Node* box = type.box(emit_, result);
    call_.parser.checkpoint_vectors(call_.parser.state_before());
    return box;
  }

 private:
  Node* unbox(Node* object, const VectorClass& type) const {
    return call_.parser.unbox_vector(object, type, call_.parser.state_before());
  }
  Node* operand(size_t position) const { return unbox(operands[position], subject); }
  Node* mask_lanes() const { return unbox(mask, mask_class); }
  Node* zero_unless_set(Node* vector) const {
    return mask && vector ? lanes_.combine(VectorOp::bit_and, vector, mask_lanes()) : vector;
  }

  Node* compute() const {
    switch (method) {
      case VectorMethod::from_bits: return number == from_long ? lanes_.mask_from_bits(x) : lanes_.broadcast(x);
      case VectorMethod::lanewise: return lanewise();
      case VectorMethod::reduce: return reduce();
      case VectorMethod::reduce_mask: return reduce_mask();
      case VectorMethod::test_mask: return test_mask();
      case VectorMethod::compare: return zero_unless_set(compare());
      case VectorMethod::blend: return mask ? lanes_.blend(operand(0), operand(1), mask_lanes()) : nullptr;
      case VectorMethod::convert: return convert();
      case VectorMethod::extract: return extract();
      case VectorMethod::insert:
        return names_lane(x) ? lanes_.with_lane(operand(0), static_cast<int>(x->bits), y) : nullptr;
      case VectorMethod::add_indexes: return add_indexes(operand(0), x);
      case VectorMethod::mask_up_to:
        // The difference lies within the lanes.
        return lanes_.compare(Condition::less, lanes_.sequence(), lanes_.broadcast(emit_(Op::subtract, y, x)));
      case VectorMethod::count_off: return count_off();
      case VectorMethod::rearrange: return zero_unless_set(rearrange());
      case VectorMethod::select_from:
        return lanes_.is_floating() ? nullptr : zero_unless_set(lanes_.permute(operand(1), operand(0)));
      case VectorMethod::load: return load();
      case VectorMethod::store: break;
    }
    UNREACHABLE();
  }

  Node* lanewise() const {
    Node* a = operand(0);
    Node* result = apply(a, operands[1] ? operand(1) : x);
    return mask && result ? lanes_.blend(a, result, mask_lanes()) : result;
  }

  Node* apply(Node* a, Node* b) const {
    switch (op()) {
      case Operator::absolute: return lanes_.absolute(a);
      case Operator::negate: return lanes_.negate(a);
      case Operator::square_root: return lanes_.square_root(a);
      case Operator::bit_count: return lanes_.count_bits(a);
      case Operator::multiply_add: return lanes_.multiply_add(a, b, operand(2));
      case Operator::shift_left: return lanes_.shift(VectorOp::shift_left, a, b);
      case Operator::shift_right: return lanes_.shift(VectorOp::shift_right, a, b);
      case Operator::shift_right_unsigned: return lanes_.shift(VectorOp::shift_right_unsigned, a, b);
      case Operator::rotate_left: return lanes_.rotate(true, a, b);
      case Operator::rotate_right: return lanes_.rotate(false, a, b);
      case Operator::unsigned_minimum: return lanes_.unsigned_extreme(VectorOp::minimum, a, b);
      case Operator::unsigned_maximum: return lanes_.unsigned_extreme(VectorOp::maximum, a, b);
      default: {
        const std::optional<VectorOp> step = combining(op());
        return step ? lanes_.combine(*step, a, b) : nullptr;
      }
    }
  }

  Node* reduce() const {
    const std::optional<VectorOp> step = combining(op());
    if (!step) return nullptr;
    return lanes_.reduce(*step, mask ? lanes_.blend(lanes_.identity(*step), operand(0), mask_lanes()) : operand(0));
  }

  Node* reduce_mask() const {
    Node* bits = lanes_.bits_of(operand(0));
    switch (op()) {
      case Operator::to_long: return bits;
      case Operator::true_count: return emit_.add(Op::bit_count, Kind::i32, {bits});
      case Operator::first_true:
        return emit_.add(Op::trailing_zeros, Kind::i32,
                         {emit_(Op::bit_or, bits, graph_.i64(int64_t{1} << subject.count))});
      case Operator::last_true:
        return emit_(Op::subtract, graph_.i32(63), emit_.add(Op::leading_zeros, Kind::i32, {bits}));
      default: return nullptr;
    }
  }

  Node* test_mask() const {
    Node* bits = lanes_.bits_of(operand(0));
    if (number == any_true) return emit_.compare({Condition::not_equal, bits, graph_.i64(0)});
    if (number != all_true) return nullptr;
    return emit_.compare({Condition::equal, bits, graph_.i64((int64_t{1} << subject.count) - 1)});
  }

  Node* compare() const {
    const auto* row = std::ranges::find(conditions, number, &std::pair<int32_t, Condition>::first);
    if (row == std::end(conditions) || !mask_class.is_mask()) return nullptr;
    return lanes_.compare(row->second, operand(0), operand(1));
  }

  // What does not fit the result is dropped, and what is left of the result is zero.
  Node* convert() const {
    const Lanes target = other.lanes(emit_);
    if (subject.is_mask() || other.is_mask()) {
      const bool are_alike = subject.is_mask() && other.is_mask() && subject.count == other.count;
      return are_alike ? target.convert_from(subject.lane, operand(0)) : nullptr;
    }
    if (op() == Operator::reinterpret) return lanes_.bytes() < target.bytes() ? lanes_.trimmed(operand(0)) : operand(0);
    const Lanes common(emit_, other.lane, std::min(subject.count, other.count));
    Node* converted = op() == Operator::unsigned_cast ? common.extend_unsigned_from(subject.lane, operand(0))
                                                      : common.convert_from(subject.lane, operand(0));
    return common.count() < other.count ? common.trimmed(converted) : converted;
  }

  bool names_lane(const Node* index) const {
    return index->is_number() && index->bits >= 0 && index->bits < subject.count;
  }

  Node* extract() const {
    if (subject.is_mask())
      return emit_(Op::bit_and, emit_(Op::shift_right_unsigned, lanes_.bits_of(operand(0)), x), graph_.i64(1));
    return names_lane(x) ? lanes_.lane(operand(0), static_cast<int>(x->bits)) : nullptr;
  }

  Node* add_indexes(Node* vector, Node* scale) const {
    Node* indexes = lanes_.sequence();
    if (!scale->is_number(1))
      indexes =
          lanes_.combine(VectorOp::multiply, indexes, lanes_.broadcast(emit_.convert(kind_of(subject.lane), scale)));
    return lanes_.combine(VectorOp::add, vector, indexes);
  }

  // A shuffle from a start and a step, if it is to wrap.
  Node* count_off() const {
    if (number == 0) return nullptr;
    return lanes_.combine(VectorOp::bit_and, add_indexes(lanes_.broadcast(x), y), lanes_.constant(subject.count - 1));
  }

  Node* rearrange() const {
    return lanes_.permute(operand(0), lanes_.integral().convert_from(other.lane, unbox(operands[1], other)));
  }

  // A fault is possible outside the heap, and leaves the access to the interpreter.
  template <typename Add>
  Node* access(Add add) const {
    const auto [start, index, location] = unsafe_place(call_, base, offset);
    Node* node = add(Access{.location = location, .is_unsafe = !start->type.is_non_null}, start, index);
    node->reason = Reason::intrinsic;
    node->state = node->access.is_unsafe ? call_.parser.state_before() : nullptr;
    return node;
  }

  // For a masked load, `x` says whether all the lanes are within bounds.
  Node* load() const {
    if (mask && !x->is_number(1)) {
      if (lanes_.size() < 4) return nullptr;
      return access([&](Access how, Node* start, Node* index) { return lanes_.load(how, start, index, mask_lanes()); });
    }
    Node* loaded = access(
        [&](Access how, Node* start, Node* index) { return subject.stored_lanes(emit_).load(how, start, index); });
    return zero_unless_set(subject.from_stored(emit_, loaded));
  }

  Node* store() const {
    if (mask && lanes_.size() < 4) return nullptr;
    Node* stored = subject.to_stored(emit_, operand(0));
    return access([&](Access how, Node* start, Node* index) {
      return subject.stored_lanes(emit_).store(how, start, index, stored, mask ? mask_lanes() : nullptr);
    });
  }

  const IntrinsicCall& call_;
  Emitter& emit_;
  Graph& graph_;
  const Lanes lanes_;
};

}  // namespace

Built build_vector_operation(const IntrinsicCall& call) {
  const std::optional<VectorCall> arguments = VectorCall::read(call);
  return arguments ? VectorIntrinsic(call, *arguments).build() : std::nullopt;
}

}  // namespace carafe::compiler
