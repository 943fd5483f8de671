#include "compiler/ir/graph.h"

#include "compiler/ir/explainer.h"

namespace carafe::compiler {

Block* Graph::add_block() {
  Block* block = arena.make<Block>(arena);
  block->id = blocks.size();
  blocks.push_back(block);
  return block;
}

Node* Graph::make(Op op, Type type, std::span<Node* const> inputs) {
  // The arena's memory is zero, and so is every member that is not set here.
  auto* node = static_cast<Node*>(arena.allocate(sizeof(Node)));
  node->op = op;
  node->id = node_count_++;
  node->type = type;
  node->inputs = arena.copy(inputs);
  return node;
}

Node* Graph::duplicate(const Node& node) {
  Node* twin = arena.make<Node>(node);
  twin->id = node_count_++;
  twin->inputs = arena.copy(node.inputs);
  twin->block = nullptr;
  if (explainer) explainer->note_copy(*twin, node);
  return twin;
}

int64_t Graph::words_on_stack(const Node& array) const {
  const ClassFacts& type = vm.facts(array.class_id);
  const int shift = type.element_type == BasicType::reference ? 3 : type.element_shift;
  return align_up<int64_t>(array.input(0)->bits << shift, 16) / 8;
}

Node*& Graph::constant_slot(Op op, Kind kind, int64_t bits) {
  if (constant_count_ * 2 >= constants_.size()) {
    ArenaVector<Node*> old(std::max<size_t>(64, constants_.size() * 2), nullptr, arena);
    old.swap(constants_);
    for (Node* node : old) {
      if (node) constant_slot(node->op, node->kind(), node->bits) = node;
    }
  }
  size_t hash = ((static_cast<uint64_t>(bits) * 4) + static_cast<uint64_t>(op)) * 0x9e3779b97f4a7c15ULL >> 40;
  for (;; hash++) {
    Node*& slot = constants_[hash & (constants_.size() - 1)];
    if (!slot || (slot->op == op && slot->kind() == kind && slot->bits == bits)) return slot;
  }
}

Node* Graph::number(Kind kind, int64_t bits) {
  if (kind == Kind::i32) bits = static_cast<int32_t>(bits);
  if (kind == Kind::f32) bits = static_cast<uint32_t>(bits);
  Node*& slot = constant_slot(Op::constant, kind, bits);
  if (!slot) {
    auto value = static_cast<int32_t>(bits);
    slot = make(Op::constant, kind == Kind::i32 ? Type::range(value, value) : kind);
    slot->bits = bits;
    constant_count_++;
  }
  return slot;
}

Node* Graph::object(ObjectId id) {
  Node*& slot = constant_slot(Op::object, Kind::ref, static_cast<int64_t>(id));
  if (!slot) {
    slot = make(Op::object, id == ObjectId::null ? Kind::ref : Type::instance(vm.class_of(id), true, true));
    slot->object = id;
    constant_count_++;
  }
  return slot;
}

Node* Graph::class_pointer(ClassId id) {
  Node*& slot = constant_slot(Op::class_pointer, Kind::i64, static_cast<int64_t>(id));
  if (!slot) {
    slot = make(Op::class_pointer, Kind::i64);
    slot->class_id = id;
    constant_count_++;
  }
  return slot;
}

void Graph::add_input(Node& phi, Node* input) {
  std::span<Node*> inputs = arena.make_array<Node*>(phi.inputs.size() + 1);
  *std::copy(phi.inputs.begin(), phi.inputs.end(), inputs.begin()) = input;
  phi.inputs = inputs;
}

void Graph::add_edge(Block& from, Block& to) {
  from.successors.push_back(&to);
  to.predecessors.push_back(&from);
}

void Graph::remove_predecessor(Block& block, size_t position) {
  block.predecessors.erase(block.predecessors.begin() + static_cast<ptrdiff_t>(position));
  for (Node* phi : block.phis) {
    std::shift_left(phi->inputs.begin() + static_cast<ptrdiff_t>(position), phi->inputs.end(), 1);
    phi->inputs = phi->inputs.first(phi->inputs.size() - 1);
  }
}

void Graph::end_with(Block& block, Op op, Block* kept) {
  for (Block* successor : block.successors) {
    if (successor != kept) remove_predecessor(*successor, successor->predecessor_index(&block));
  }
  block.successors.assign(kept ? 1 : 0, kept);
  block.last()->op = op;
  block.last()->inputs = {};
}

void Graph::visit_states(FunctionRef<void(FrameState&)> visit) {
  uint32_t mark = new_state_mark();
  for (Block* block : blocks) {
    for (Node* node : block->nodes) {
      for (FrameState* state = node->state; state && state->mark != mark; state = state->caller) {
        state->mark = mark;
        visit(*state);
      }
    }
  }
}

void Graph::apply_replacements() {
  for (Block* block : blocks) {
    for (ArenaVector<Node*>* nodes : {&block->phis, &block->nodes}) {
      std::erase_if(*nodes, [](Node* node) { return node->replacement != nullptr; });
      for (Node* node : *nodes) {
        for (Node*& input : node->inputs) input = current(input);
      }
    }
  }
  visit_states([](FrameState& state) {
    for (Node*& slot : state.slots) {
      if (slot) slot = current(slot);
    }
  });
}

}  // namespace carafe::compiler
