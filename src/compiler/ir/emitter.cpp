#include "compiler/ir/emitter.h"

#include "compiler/ir/simplify.h"
#include "object/object.h"

namespace carafe::compiler {

Node* Emitter::add(Node* node) {
  if (Node* simpler = simplify(graph, node); simpler != node) return simpler;
  if (block) {
    node->block = block;
    block->nodes.push_back(node);
  }
  return node;
}

Node* Emitter::narrow(BasicType type, Node* value) {
  if (type == BasicType::boolean) return (*this)(Op::bit_and, value, graph.i32(1));
  if (type != BasicType::byte && type != BasicType::char_ && type != BasicType::short_) return value;
  Node* node = graph.make(Op::narrow, Type::stored(type), {value});
  node->narrowed = type;
  return add(node);
}

Node* Emitter::compare(Test test) {
  Node* node = graph.make(Op::compare, Type::range(0, 1), {test.a, test.b});
  node->condition = test.condition;
  return add(node);
}

Node* Emitter::select(Test test, Node* if_true, Node* if_false) {
  Node* node = graph.make(Op::select, {}, {test.a, test.b, if_true, if_false});
  node->type = common_type(graph.vm, node->inputs.subspan(2));
  node->condition = test.condition;
  return add(node);
}

Node* Emitter::refine(Node* value, Type type) {
  if (value->is_constant() || value->type == type) return value;
  Node* node = graph.make(Op::refine, type, {value});
  node->replacement = value;
  return node;
}

Node* Emitter::access(Op op, Type type, Access access, std::initializer_list<Node*> inputs) {
  Node* node = graph.make(op, type, inputs);
  node->access = access;
  return add(node);
}

Node* Emitter::array_length(Node* array) {
  return load(Type::range(0, Array::max_length), array,
              {.offset = Array::length_offset, .location = Location::array_length, .type = BasicType::int_});
}

Node* Emitter::call_leaf(Function function, Type type, std::span<Node* const> arguments) {
  Node* node = graph.make(Op::call_leaf, type, arguments);
  node->function = function;
  return add(node);
}

void Emitter::end(Node* node) {
  add(node);
  block = nullptr;
}

void Emitter::jump(Block& target) {
  if (block) Graph::add_edge(*block, target);
  end(graph.make(Op::jump, {}));
}

std::pair<Block*, Block*> Emitter::branch(Test test, float probability) {
  Block* from = block;
  if (!from) return {};
  if (std::optional<bool> outcome = decide(graph, test)) {
    block = nullptr;
    return {*outcome ? from : nullptr, *outcome ? nullptr : from};
  }
  Node* node = graph.make(Op::branch, {}, {test.a, test.b});
  node->condition = test.condition;
  node->probability = probability;
  end(node);
  Graph::add_edge(*from, *graph.add_block());
  Graph::add_edge(*from, *graph.add_block());
  return {from->successors[0], from->successors[1]};
}

Node* Emitter::join(std::span<const Arrival> arrivals) {
  if (arrivals.size() <= 1) {
    block = arrivals.empty() ? nullptr : arrivals[0].block;
    return arrivals.empty() ? nullptr : arrivals[0].value;
  }
  Block* merged = graph.add_block();
  merged->predecessors.reserve(arrivals.size());
  std::span<Node*> values = graph.arena.make_array<Node*>(arrivals.size());
  for (size_t i = 0; i < arrivals.size(); i++) {
    block = arrivals[i].block;
    jump(*merged);
    values[i] = arrivals[i].value;
  }
  block = merged;
  return merge_values(values);
}

Node* Emitter::merge_values(std::span<Node* const> values) {
  Node* first = values.front();
  bool are_identical = true;
  Node* origin = first;
  for (Node* value : values) {
    if (!value || value->kind() != first->kind()) return nullptr;
    are_identical &= value == first;
    while (origin && !refines(value, origin)) origin = origin->op == Op::refine ? origin->input(0) : nullptr;
  }
  if (are_identical) return first;
  Type type = common_type(graph.vm, values);
  if (origin) return refine(origin, type);
  Node* phi = graph.make(Op::phi, type, values);
  phi->block = block;
  block->phis.push_back(phi);
  return phi;
}

Node* Emitter::choose(Test test, FunctionRef<Node*()> if_true, FunctionRef<Node*()> if_false, float probability) {
  auto [taken, not_taken] = branch(test, probability);
  Arrival arrivals[2];
  size_t count = 0;
  Node* value = nullptr;
  for (auto [start, steps] : {std::pair(taken, if_true), std::pair(not_taken, if_false)}) {
    block = start;
    value = steps();
    if (block) arrivals[count++] = {block, value};
  }
  return count == 0 ? value : join({arrivals, count});
}

}  // namespace carafe::compiler
