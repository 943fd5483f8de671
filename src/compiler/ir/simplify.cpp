#include "compiler/ir/simplify.h"

#include "compiler/ir/conditions.h"

namespace carafe::compiler {
namespace {

int width_of(Kind kind) { return kind == Kind::i32 ? 32 : 64; }

Node* rewrite(Graph& graph, Node* node, Op op, Node* a, Node* b) {
  node->op = op;
  node->inputs[0] = current(a);
  node->inputs[1] = current(b);
  return simplify(graph, node);
}

// Whether the node is `op` of something and a number.
bool is_by_number(const Node& node, Op op) { return node.op == op && node.input(1)->is_number(); }

int64_t wrapping_sum(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
}
int64_t wrapping_negation(int64_t a) { return wrapping_sum(~a, 1); }

// The least number of the form 0b0..01..1 that is no less than `value`.
int64_t filled(int32_t value) { return (int64_t{1} << std::bit_width(static_cast<uint32_t>(value))) - 1; }

Node* simplify_with_number(Graph& graph, Node* node, Node* a, int64_t b) {
  Kind kind = node->kind();
  switch (node->op) {
    case Op::add:
      if (b == 0) return a;
      if (!is_by_number(*a, Op::add)) return node;
      return rewrite(graph, node, Op::add, a->input(0), graph.number(kind, wrapping_sum(a->input(1)->bits, b)));
    case Op::subtract: return rewrite(graph, node, Op::add, a, graph.number(kind, wrapping_negation(b)));
    case Op::multiply:
      if (b == 0) return node->input(1);
      if (b < 0 || !std::has_single_bit(static_cast<uint64_t>(b))) return node;
      return rewrite(graph, node, Op::shift_left, a, graph.i32(std::countr_zero(static_cast<uint64_t>(b))));
    case Op::divide: return b == 1 ? a : node;
    case Op::remainder: return b == 1 || b == -1 ? graph.number(kind, 0) : node;
    case Op::bit_and:
      if (b == 0) return node->input(1);
      if (is_by_number(*a, Op::bit_or) && (a->input(1)->bits & b) == 0)
        return rewrite(graph, node, Op::bit_and, a->input(0), node->input(1));
      if (b == -1 || (kind == Kind::i32 && a->type.low >= 0 && (filled(a->type.high) & ~b) == 0)) return a;
      return node;
    case Op::bit_or: return b == 0 ? a : b == -1 ? node->input(1) : node;
    case Op::bit_xor: return b == 0 ? a : node;
    case Op::shift_left:
    case Op::shift_right:
    case Op::shift_right_unsigned:
    case Op::rotate_left:
      node->inputs[1] = graph.i32(static_cast<int32_t>(b & (width_of(kind) - 1)));
      return node->input(1)->is_number(0) ? a : node;
    default: return node;
  }
}

// (x << n) | (x >>> -n)
bool is_rotation(const Node& left, const Node& right) {
  return is_by_number(left, Op::shift_left) && is_by_number(right, Op::shift_right_unsigned) &&
         left.input(0) == right.input(0) && left.input(1)->bits + right.input(1)->bits == width_of(left.kind());
}

Node* simplify_integers(Graph& graph, Node* node) {
  Node* a = node->input(0);
  Node* b = node->input(1);
  if (b->is_number()) return simplify_with_number(graph, node, a, b->bits);
  if (a == b && (node->op == Op::subtract || node->op == Op::bit_xor)) return graph.number(node->kind(), 0);
  if (a == b && (node->op == Op::bit_and || node->op == Op::bit_or)) return a;
  if (node->op == Op::bit_or) {
    if (is_rotation(*b, *a)) std::swap(a, b);
    if (is_rotation(*a, *b)) return rewrite(graph, node, Op::rotate_left, a->input(0), a->input(1));
  }
  return node;
}

void narrow_range(Node& node, int64_t low, int64_t high) {
  if (!fits<int32_t>(low) || !fits<int32_t>(high)) return;
  node.type.low = std::max(node.type.low, static_cast<int32_t>(low));
  node.type.high = std::min(node.type.high, static_cast<int32_t>(high));
}

void infer_range(Node& node) {
  const Type& a = node.inputs.front()->type;
  const Type& b = node.inputs.back()->type;
  bool by_number = b.low == b.high;
  switch (node.op) {
    case Op::add: return narrow_range(node, int64_t{a.low} + b.low, int64_t{a.high} + b.high);
    case Op::subtract: return narrow_range(node, int64_t{a.low} - b.high, int64_t{a.high} - b.low);
    case Op::bit_and:
      if (a.low >= 0) narrow_range(node, 0, a.high);
      if (b.low >= 0) narrow_range(node, 0, b.high);
      return;
    case Op::bit_or:
    case Op::bit_xor:
      if (a.low >= 0 && b.low >= 0) narrow_range(node, 0, filled(std::max(a.high, b.high)));
      return;
    case Op::shift_left:
      if (by_number) narrow_range(node, int64_t{a.low} << (b.low & 31), int64_t{a.high} << (b.low & 31));
      return;
    case Op::shift_right:
      if (by_number) return narrow_range(node, a.low >> (b.low & 31), a.high >> (b.low & 31));
      return narrow_range(node, std::min(a.low, 0), std::max(a.high, 0));
    case Op::shift_right_unsigned:
      return narrow_range(node, 0, (a.low >= 0 ? a.high : int64_t{UINT32_MAX}) >> (by_number ? b.low & 31 : 0));
    case Op::divide:
      if (b.low > 0) narrow_range(node, std::min(a.low / b.low, 0), std::max(a.high / b.low, 0));
      return;
    case Op::remainder:
      if (b.low >= 0 && b.high > 0) narrow_range(node, a.low >= 0 ? 0 : 1 - b.high, b.high - 1);
      return;
    case Op::leading_zeros:
    case Op::trailing_zeros:
    case Op::bit_count: return narrow_range(node, 0, width_of(a.kind));
    default: return;
  }
}

Node* simplify_arithmetic(Graph& graph, Node* node) {
  if (std::all_of(node->inputs.begin(), node->inputs.end(), [](Node* input) { return input->is_number(); })) {
    if (std::optional<int64_t> result = evaluate(*node)) return graph.number(node->kind(), *result);
  }
  Node* a = node->input(0);
  if (node->has(effect::commutes) && a->is_constant()) std::swap(node->inputs[0], node->inputs[1]);
  if (node->op == Op::narrow && a->type.is_within(Type::stored(node->narrowed))) return a;
  bool undoes_input =
      a->op == node->op && (a->op == Op::reinterpret || (a->op == Op::convert && a->kind() == Kind::i64));
  if (undoes_input && is_integer(node->kind()) && a->input(0)->kind() == node->kind()) return current(a->input(0));

  if (is_integer(node->kind()) && node->inputs.size() == 2) {
    if (Node* simpler = simplify_integers(graph, node); simpler != node) return simpler;
  }
  if (node->kind() != Kind::i32) return node;
  infer_range(*node);
  return node->type.low == node->type.high ? graph.i32(node->type.low) : node;
}

// Moves what it can of the index into the offset and the scale. The sums of i32s may wrap, so they stay.
void simplify_address(Graph& graph, Node& node) {
  Access& access = node.access;
  auto absorb = [&](int64_t amount, Node* rest) {
    if (!fits<int32_t>(amount) || !fits<int32_t>(access.offset + (amount << access.scale))) return;
    access.offset += static_cast<int32_t>(amount << access.scale);
    node.inputs[1] = current(rest);
  };
  Node* index = node.input(1);
  if (index->is_number()) absorb(index->bits, graph.i32(0));
  if (index->kind() == Kind::i64 && is_by_number(*index, Op::add)) absorb(index->input(1)->bits, index->input(0));
  index = node.input(1);
  if (index->kind() == Kind::i64 && is_by_number(*index, Op::shift_left) && access.scale + index->input(1)->bits <= 3) {
    access.scale += index->input(1)->bits;
    node.inputs[1] = current(index->input(0));
  }
  if (!node.has_index()) access.scale = 0;
}

Node* simplify_load(Graph& graph, Node* node) {
  Node* base = unrefined(node->input(0));
  if (node->access.location == Location::array_length) {
    if (base->op == Op::new_array || base->op == Op::stack_array) return current(base->input(0));
    if (base->op == Op::object && !base->is_null()) {
      if (std::optional<int32_t> length = graph.vm.array_length(base->object)) return graph.i32(*length);
    }
  }
  if (base->op == Op::box && !node->has_index() && base->input(2)->is_number(node->access.offset) &&
      node->access.type == (base->input(0)->kind() == Kind::i32 ? BasicType::int_ : BasicType::long_)) {
    return current(base->input(0));
  }
  if (node->access.location == Location::class_mirror && base->op == Op::class_pointer) {
    return graph.object(graph.vm.mirror_of(base->class_id));
  }
  return node;
}

// The class library writes a double to native memory as its bits, which need not pass through a general register.
void simplify_store(Node& store) {
  const Node& value = *store.input(2);
  if (!store.access.is_unsafe || value.op != Op::reinterpret || store.access.type != basic_type_of(value.kind()))
    return;
  store.inputs[2] = current(value.input(0));
  store.access.type = basic_type_of(store.input(2)->kind());
}

Node* simplify_choice(Graph& graph, Node* node) {
  Test test = Test::of(*node);
  std::optional<bool> outcome = decide(graph, test);
  if (!outcome && node->op == Op::select && (tests_class(test.condition) || is_floating(test.a->kind()))) return node;
  if (!outcome) test.store_in(*node);
  if (node->op == Op::compare) return outcome ? graph.i32(*outcome ? 1 : 0) : node;
  if (outcome || node->input(2) == node->input(3)) return node->input(outcome.value_or(true) ? 2 : 3);
  return node;
}

}  // namespace

Node* simplify(Graph& graph, Node* node) {
  if (node->op >= Op::add && node->op <= Op::narrow) return simplify_arithmetic(graph, node);
  if (node->op == Op::compare || node->op == Op::select) return simplify_choice(graph, node);
  if (facts_of(node->op).payload == Payload::access) {
    simplify_address(graph, *node);
    if (node->op == Op::store) simplify_store(*node);
    return node->op == Op::load ? simplify_load(graph, node) : node;
  }
  if (node->op == Op::class_of) {
    const Type& type = node->input(0)->type;
    if (type.bound != ClassId::none && (type.is_exact || graph.vm.facts(type.bound).is_leaf)) {
      return graph.class_pointer(type.bound);
    }
  }
  return node;
}

Type common_type(VmQuery& vm, std::span<Node* const> values) {
  std::optional<Type> common;
  bool has_null = false;
  for (const Node* value : values) {
    const Type& type = value->type;
    if (value->is_null()) {
      has_null = true;
    } else if (!common) {
      common = type;
    } else {
      common->low = std::min(common->low, type.low);
      common->high = std::max(common->high, type.high);
      common->is_non_null &= type.is_non_null;
      common->is_exact &= type.is_exact && type.bound == common->bound;
      if (type.bound == ClassId::none || common->bound == ClassId::none) {
        common->bound = ClassId::none;
      } else if (!vm.is_subtype(type.bound, common->bound)) {
        common->bound = vm.is_subtype(common->bound, type.bound) ? type.bound : ClassId::none;
      }
    }
  }
  if (!common) return Kind::ref;
  common->is_non_null &= !has_null;
  return *common;
}

}  // namespace carafe::compiler
