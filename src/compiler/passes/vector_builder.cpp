#include "compiler/passes/vector_builder.h"

#include "compiler/back_end.h"

namespace carafe::compiler {
namespace {

constexpr size_t most_steps = 100;
constexpr uint8_t unused = VectorStep::unused;

std::optional<VectorOp> binary_operation(const Node& node) {
  switch (node.op) {
    case Op::add: return VectorOp::add;
    case Op::subtract: return VectorOp::subtract;
    case Op::multiply: return VectorOp::multiply;
    case Op::divide: return VectorOp::divide;
    case Op::bit_and: return VectorOp::bit_and;
    case Op::bit_or: return VectorOp::bit_or;
    case Op::bit_xor: return VectorOp::bit_xor;
    case Op::select: break;
    default: return std::nullopt;
  }
  const bool is_in_order = node.input(0) == node.input(2) && node.input(1) == node.input(3);
  if (!is_in_order && (node.input(0) != node.input(3) || node.input(1) != node.input(2))) return std::nullopt;
  switch (is_in_order ? node.condition : mirrored(node.condition)) {
    case Condition::less:
    case Condition::less_equal: return VectorOp::minimum;
    case Condition::greater:
    case Condition::greater_equal: return VectorOp::maximum;
    default: return std::nullopt;
  }
}

bool needs_upper_bits(VectorOp op) {
  return op == VectorOp::sequence || op == VectorOp::minimum || op == VectorOp::maximum ||
         (op >= VectorOp::multiply_add && op != VectorOp::shift_left);
}

}  // namespace

VectorBuilder::VectorBuilder(Graph& graph, const Loop& loop, const Counter& counter, BasicType int_type, int lanes)
    : graph_(graph),
      loop_(loop),
      counter_(counter),
      int_type_(int_type),
      lanes_(lanes),
      steps_(1, VectorStep{.op = VectorOp::broadcast, .type = int_type}, graph.arena),
      inputs_(1, nullptr, graph.arena),
      values_(graph.arena) {}

// The first step is a placeholder, so that the translation can run to its end.
VectorBuilder::Value VectorBuilder::fail() {
  has_failed_ = true;
  return 0;
}

VectorBuilder::Value VectorBuilder::add(VectorStep step) {
  if (has_failed_ || steps_.size() == most_steps || step.type == BasicType::reference ||
      (is_narrow() && needs_upper_bits(step.op)) || !can_generate(step, lanes_)) {
    return fail();
  }
  steps_.push_back(step);
  return steps_.size() - 1;
}

VectorBuilder::Value VectorBuilder::add(VectorOp op, Value a, Value b, int32_t number) {
  if (b != unused && steps_[a].type != steps_[b].type) return fail();
  return add({.op = op, .type = steps_[a].type, .a = a, .b = b, .number = number});
}

void VectorBuilder::update(VectorOp op, Value a, Value b) { steps_[add(op, a, b)].to = a; }

BasicType VectorBuilder::lane_type(const Node& node) const {
  return node.kind() == Kind::i32 ? int_type_ : basic_type_of(node.kind());
}

VectorBuilder::Value VectorBuilder::from_input(VectorOp op, Node* input) {
  inputs_.push_back(input);
  return add({.op = op, .type = lane_type(*input), .input = static_cast<uint8_t>(inputs_.size() - 1)});
}

VectorBuilder::Value VectorBuilder::value_of(Node* node) {
  if (has_failed_) return 0;
  for (const auto& [known, value] : values_) {
    if (known == node) return value;
  }
  const Value value = translate(*node);
  values_.emplace_back(node, value);
  return value;
}

VectorBuilder::Value VectorBuilder::translate(Node& node) {
  if (loop_.is_invariant(&node)) return from_input(VectorOp::broadcast, &node);
  if (&node == counter_.phi) return from_input(VectorOp::sequence, &node);
  if (const std::optional<VectorOp> op = binary_operation(node)) {
    const Value a = value_of(node.input(0));
    return add(*op, a, value_of(node.input(1)));
  }
  switch (node.op) {
    case Op::shift_left: return translate_shift(node, VectorOp::shift_left, VectorOp::shift_left_by);
    case Op::shift_right: return translate_shift(node, VectorOp::shift_right, VectorOp::shift_right_by);
    case Op::shift_right_unsigned:
      return translate_shift(node, VectorOp::shift_right_unsigned, VectorOp::shift_right_unsigned_by);
    case Op::rotate_left: return translate_rotation(node);
    case Op::negate:
    case Op::absolute: return translate_sign(node.op, node.kind(), value_of(node.input(0)));
    case Op::square_root: return add(VectorOp::square_root, value_of(node.input(0)));
    case Op::minimum:
    case Op::maximum: return translate_float_extreme(node);
    case Op::multiply_add: return translate_multiply_add(node);
    case Op::bit_count: return converted(add(VectorOp::bit_count, value_of(node.input(0))), int_type_);
    case Op::reinterpret: return translate_reinterpretation(node);
    case Op::narrow: return translate_narrow(node);
    case Op::compare:
    case Op::select: return translate_choice(node);
    case Op::convert: return is_narrow() ? fail() : converted(value_of(node.input(0)), lane_type(node));
    default: return fail();
  }
}

VectorBuilder::Value VectorBuilder::converted(Value value, BasicType type) {
  if (steps_[value].type == type) return value;
  return add({.op = VectorOp::convert, .type = type, .other = steps_[value].type, .a = value});
}

VectorBuilder::Value VectorBuilder::translate_shift(const Node& node, VectorOp by_number, VectorOp by_vector) {
  const Value value = value_of(node.input(0));
  const int32_t mask = node.kind() == Kind::i32 ? 31 : 63;
  if (node.input(1)->is_number())
    return add(by_number, value, unused, static_cast<int32_t>(node.input(1)->bits & mask));
  const Value count = value_of(node.input(1));
  return add(by_vector, value, converted(add(VectorOp::bit_and, count, value_of(graph_.i32(mask))), lane_type(node)));
}

VectorBuilder::Value VectorBuilder::translate_rotation(const Node& node) {
  if (!node.input(1)->is_number()) return fail();
  const Value value = value_of(node.input(0));
  const int32_t width = node.kind() == Kind::i32 ? 32 : 64;
  const auto count = static_cast<int32_t>(node.input(1)->bits & (width - 1));
  const Value upper = add(VectorOp::shift_left, value, unused, count);
  return add(VectorOp::bit_or, upper, add(VectorOp::shift_right_unsigned, value, unused, width - count));
}

VectorBuilder::Value VectorBuilder::translate_sign(Op op, Kind kind, Value value) {
  if (is_integer(kind)) return add(VectorOp::subtract, value_of(graph_.number(kind, 0)), value);
  const int64_t sign = kind == Kind::f64 ? INT64_MIN : INT32_MIN;
  if (op == Op::negate) return add(VectorOp::bit_xor, value, value_of(graph_.number(kind, sign)));
  return add(VectorOp::bit_and, value, value_of(graph_.number(kind, ~sign)));
}

// The two orders differ only for NaN and for zeros, and the bits of both together are then NaN, or -0 if either is.
VectorBuilder::Value VectorBuilder::translate_float_extreme(const Node& node) {
  auto mirror = [&](Value value) {
    return node.op == Op::minimum ? value : translate_sign(Op::negate, node.kind(), value);
  };
  const Value left = mirror(value_of(node.input(0)));
  const Value right = mirror(value_of(node.input(1)));
  const Value one_way = add(VectorOp::minimum, left, right);
  // NOLINTNEXTLINE(readability-suspicious-call-argument)
  return mirror(add(VectorOp::bit_or, one_way, add(VectorOp::minimum, right, left)));
}

VectorBuilder::Value VectorBuilder::translate_multiply_add(const Node& node) {
  const Value a = value_of(node.input(0));
  const Value b = value_of(node.input(1));
  const Value addend = value_of(node.input(2));
  const Value sum = add(VectorOp::bit_or, addend, addend);
  steps_[add(VectorOp::multiply_add, a, b)].to = sum;
  return sum;
}

VectorBuilder::Value VectorBuilder::translate_reinterpretation(const Node& node) {
  if (is_narrow()) return fail();
  const Value value = value_of(node.input(0));
  return add({.op = VectorOp::bit_or, .type = lane_type(node), .a = value, .b = value});
}

VectorBuilder::Value VectorBuilder::translate_narrow(const Node& node) {
  const Value value = value_of(node.input(0));
  const int32_t dropped = 8 * (size_of(int_type_) - size_of(node.narrowed));
  if (dropped <= 0) return value;
  const VectorOp back = node.narrowed == BasicType::char_ ? VectorOp::shift_right_unsigned : VectorOp::shift_right;
  return add(back, add(VectorOp::shift_left, value, unused, dropped), unused, dropped);
}

// no ^ ((yes ^ no) & mask)
VectorBuilder::Value VectorBuilder::translate_choice(const Node& node) {
  Test test = Test::of(node);
  if (!is_integer(test.a->kind()) || test.condition >= Condition::below) return fail();
  Node* yes = node.op == Op::select ? node.input(2) : graph_.i32(1);
  Node* no = node.op == Op::select ? node.input(3) : graph_.i32(0);
  if (test.condition != Condition::equal && test.condition != Condition::less && test.condition != Condition::greater) {
    test = !test;
    std::swap(yes, no);
  }
  if (test.condition == Condition::less) std::swap(test.a, test.b);
  const Value a = value_of(test.a);
  const Value mask = add(test.condition == Condition::equal ? VectorOp::equal : VectorOp::greater, a, value_of(test.b));
  if (no->is_number(0)) return add(VectorOp::bit_and, mask, value_of(yes));
  const Value otherwise = value_of(no);
  return add(VectorOp::bit_xor, otherwise,
             add(VectorOp::bit_and, mask, add(VectorOp::bit_xor, otherwise, value_of(yes))));
}

bool VectorBuilder::add_access(Node& access) {
  const bool is_load = access.op == Op::load;
  VectorStep step{.op = is_load ? VectorOp::load : VectorOp::store,
                  .type = lane_type(is_load ? access : *access.input(2)),
                  .other = access.access.type,
                  .number = access.access.offset,
                  .scale = access.access.scale};
  may_fault_ |= access.access.is_unsafe;
  if (loop_.is_invariant(access.input(0)) && loop_.is_invariant(access.input(1))) {
    step.op = VectorOp::load_one;
    if (size_of(step.type) != size_of(step.other)) fail();
  }
  if (!is_load) {
    // Cutting lanes down may take two instructions, and a fault must not come between them.
    if (access.access.is_unsafe && size_of(step.type) != size_of(step.other)) fail();
    // A store cuts its value down in any case.
    Node* value = access.input(2);
    if (value->op == Op::narrow && size_of(value->narrowed) >= size_of(step.other)) value = value->input(0);
    step.a = value_of(value);
  }
  const auto same = std::ranges::find_if(steps_, [&](const VectorStep& known) {
    return known.is_access() && inputs_[known.input] == access.input(0) &&
           inputs_[known.input + 1] == access.input(1) && known.number == step.number && known.other == step.other &&
           known.scale == step.scale;
  });
  step.input = same != steps_.end() ? same->input : inputs_.size();
  if (same == steps_.end()) {
    inputs_.insert(inputs_.end(), {access.input(0), access.input(1)});
    if (++stream_count_ > VectorSteps::most_streams) fail();
  }
  values_.emplace_back(&access, add(step));
  return !has_failed_;
}

// The phi's next value must be the phi with one term after another, all by one operation in which order is no matter.
bool VectorBuilder::add_reduction(Node& phi, const BitSet& carried) {
  Node* link = loop_.next(phi);
  auto combining = [](VectorOp op) { return op == VectorOp::subtract ? VectorOp::add : op; };
  const VectorOp kind = combining(binary_operation(*link).value_or(VectorOp::divide));
  if (!is_integer(phi.kind()) || kind == VectorOp::divide || kind == VectorOp::multiply) return false;
  const bool may_repeat = kind != VectorOp::add && kind != VectorOp::bit_xor;
  const Value total = from_input(may_repeat ? VectorOp::broadcast : VectorOp::first_lane, &phi);
  while (link != &phi) {
    const std::optional<VectorOp> op = binary_operation(*link);
    if (!op || combining(*op) != kind || !carried.contains(link->id)) return false;
    const size_t side = carried.contains(link->input(0)->id) || op == VectorOp::subtract ? 0 : 1;
    update(*op, total, value_of(link->input(1 - side)));
    link = link->input(side);
  }
  add(VectorOp::reduce, total, unused, static_cast<int32_t>(kind));
  return !has_failed_;
}

// What is made before the first round keeps its register. Any other value gives it up at its last use.
bool VectorBuilder::assign_registers() {
  const std::span<size_t> last_uses = graph_.arena.make_array<size_t>(steps_.size());
  for (size_t i = 1; i < steps_.size(); i++) {
    for (const Value used : {static_cast<Value>(i), steps_[i].a, steps_[i].b}) {
      if (used != unused && !steps_[used].runs_before()) last_uses[used] = i;
    }
  }
  uint32_t taken = 0;
  auto take = [&](VectorStep& step) {
    step.to = std::countr_one(taken);
    taken |= 1U << step.to;
    return step.to < VectorSteps::most_registers;
  };
  for (VectorStep& step : std::span(steps_).subspan(1)) {
    if (step.runs_before() && !take(step)) return false;
  }
  for (size_t i = 1; i < steps_.size(); i++) {
    VectorStep& step = steps_[i];
    const bool gives_new_value = step.to == unused && step.op != VectorOp::store && step.op != VectorOp::reduce;
    for (Value* used : {&step.a, &step.b}) {
      if (*used == unused) continue;
      if (last_uses[*used] == i) taken &= ~(1U << steps_[*used].to);
      *used = steps_[*used].to;
    }
    if (!step.runs_before() && step.to != unused) step.to = steps_[step.to].to;
    if (gives_new_value && !take(step)) return false;
  }
  return true;
}

const VectorSteps* VectorBuilder::finish() {
  const auto sequence = std::ranges::find(steps_, VectorOp::sequence, &VectorStep::op) - steps_.begin();
  if (sequence != std::ssize(steps_)) update(VectorOp::add, sequence, value_of(graph_.i32(lanes_)));
  if (has_failed_ || !assign_registers()) return nullptr;
  return graph_.arena.make<VectorSteps>(lanes_, std::span(steps_).subspan(1), may_fault_);
}

}  // namespace carafe::compiler
