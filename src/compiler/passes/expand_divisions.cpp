// Division by a constant d becomes multiplication by m = 2^(n-1+l) / d + 1 and a shift by n-1+l, where n is the width
// and l = ceil(log2 d). That rounds down, so one is added for a negative dividend.
//
// Any other remainder is worked out from the quotient if that is needed close by.

#include "compiler/ir/emitter.h"
#include "compiler/passes/passes.h"

namespace carafe::compiler {
namespace {

bool divides_by_constant(const Node* node) {
  return (node->op == Op::divide || node->op == Op::remainder) && is_integer(node->kind()) &&
         node->input(1)->is_number() && node->input(1)->bits != 0 &&
         node->input(1)->bits != (node->kind() == Kind::i32 ? INT32_MIN : INT64_MIN);
}

Node* divide_by_positive(Emitter& emit, Node* x, uint64_t divisor) {
  if (divisor == 1) return x;
  Graph& graph = emit.graph;
  int width = x->kind() == Kind::i32 ? 32 : 64;
  int log = std::bit_width(divisor - 1);
  Node* sign = width == 32 && x->type.low >= 0 ? graph.i32(0) : emit(Op::shift_right, x, graph.i32(width - 1));
  if (std::has_single_bit(divisor)) {
    Node* bias = emit(Op::shift_right_unsigned, sign, graph.i32(width - log));
    return emit(Op::shift_right, emit(Op::add, x, bias), graph.i32(log));
  }
  Node* factor = graph.i64(static_cast<int64_t>(((static_cast<__uint128_t>(1) << (width - 1 + log)) / divisor) + 1));
  Node* floor = nullptr;
  if (width == 32) {
    Node* product = emit(Op::multiply, emit.convert(Kind::i64, x), factor);
    floor = emit.convert(Kind::i32, emit(Op::shift_right, product, graph.i32(31 + log)));
  } else {
    // The factor has its top bit set, so as an i64 it is 2^64 too small.
    floor = emit(Op::shift_right, emit(Op::add, emit(Op::multiply_high, x, factor), x), graph.i32(log - 1));
  }
  return emit(Op::subtract, floor, sign);
}

Node* expand(Emitter& emit, const Node& node) {
  Node* x = current(node.input(0));
  int64_t divisor = node.input(1)->bits;
  int64_t magnitude = divisor < 0 ? -divisor : divisor;
  auto number = [&](int64_t value) { return emit.graph.number(node.kind(), value); };
  if (node.op == Op::remainder && x->type.low >= 0 && std::has_single_bit(static_cast<uint64_t>(magnitude))) {
    return emit(Op::bit_and, x, number(magnitude - 1));
  }
  Node* quotient = divide_by_positive(emit, x, magnitude);
  if (node.op == Op::divide) return divisor < 0 ? emit(Op::negate, quotient) : quotient;
  return emit(Op::subtract, x, emit(Op::multiply, quotient, number(magnitude)));
}

bool is_beside_its_quotient(std::span<Node* const> nodes, size_t position) {
  constexpr size_t farthest = 8;
  const Node& node = *nodes[position];
  if (node.op != Op::remainder || !is_integer(node.kind())) return false;
  const auto near =
      nodes.first(std::min(position + farthest, nodes.size())).subspan(position - std::min(position, farthest));
  return std::ranges::any_of(near, [&](const Node* other) {
    return other->op == Op::divide && std::ranges::equal(other->inputs, node.inputs);
  });
}

bool is_expanded(std::span<Node* const> nodes, size_t position) {
  return divides_by_constant(nodes[position]) || is_beside_its_quotient(nodes, position);
}

// The two divisions are later found to be one.
Node* remainder_by_quotient(Emitter& emit, const Node& node) {
  Node* x = current(node.input(0));
  Node* divisor = current(node.input(1));
  return emit(Op::subtract, x, emit(Op::multiply, emit(Op::divide, x, divisor), divisor));
}

}  // namespace

bool expand_divisions(Graph& graph) {
  bool changed = false;
  for (Block* block : graph.blocks) {
    size_t position = 0;
    while (position < block->nodes.size() && !is_expanded(block->nodes, position)) position++;
    if (position == block->nodes.size()) continue;
    changed = true;
    Emitter emit(graph, block);
    const ArenaVector<Node*> nodes = std::exchange(block->nodes, ArenaVector<Node*>(graph.arena));
    for (position = 0; position < nodes.size(); position++) {
      Node* node = nodes[position];
      if (!is_expanded(nodes, position)) {
        block->nodes.push_back(node);
        continue;
      }
      Node* result = node->replacement =
          divides_by_constant(node) ? expand(emit, *node) : remainder_by_quotient(emit, *node);
      result->type.low = std::max(result->type.low, node->type.low);
      result->type.high = std::min(result->type.high, node->type.high);
    }
  }
  if (changed) graph.apply_replacements();
  return false;
}

}  // namespace carafe::compiler
