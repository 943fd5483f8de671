#include "compiler/passes/virtual_objects.h"

#include "compiler/ir/explainer.h"

namespace carafe::compiler {
namespace {

using Status = ObjectState::Status;

bool is_zero(const Node* value) { return !value || value->is_null() || value->is_number(0); }

}  // namespace

EscapeWalk::EscapeWalk(Graph& graph, std::span<Ruling> rulings, ArenaVector<Shape*>& shapes, bool rewrites)
    : graph_(graph),
      rulings_(rulings),
      aliases_(arena_.make_array<Node*>(rulings.size())),
      numbers_(arena_.make_array<uint32_t>(rulings.size())),
      shapes_(shapes),
      rewrites_(rewrites),
      objects_(arena_),
      at_end_(arena_.make_array<HeapState*>(graph.blocks.size())),
      original_phis_(arena_.make_array<std::span<Node*>>(graph.blocks.size())),
      at_header_(arena_.make_array<HeapState*>(graph.blocks.size())),
      loop_fields_(arena_.make_array<ArenaVector<LoopField>*>(graph.blocks.size())),
      new_phis_(arena_),
      new_nodes_(arena_),
      described_objects_(arena_),
      described_states_(arena_) {}

Node* EscapeWalk::resolve(Node* value) const {
  return value->id < aliases_.size() && aliases_[value->id] ? aliases_[value->id] : value;
}

const TrackedObject* EscapeWalk::tracked(const Node* value) const {
  return value->id < numbers_.size() && numbers_[value->id] != 0 ? &objects_[numbers_[value->id] - 1] : nullptr;
}

ObjectState& EscapeWalk::state_of(const Node* object, HeapState& heap) const {
  if (heap.objects.size() < objects_.size()) heap.objects.resize(objects_.size());
  return heap.objects[numbers_[object->id] - 1];
}

bool EscapeWalk::is_virtual(const Node* value, HeapState& heap) const {
  return tracked(value) && state_of(value, heap).is_virtual();
}

bool EscapeWalk::is_locked(const Node* value, const HeapState& heap) {
  return std::any_of(heap.locks.begin(), heap.locks.end(),
                     [&](const ElidedLock& lock) { return lock.object == value; });
}

void EscapeWalk::track(Node& node, Shape& shape, std::span<Node*> fields) {
  objects_.push_back({.node = &node, .shape = &shape, .sequence = ++sequence_});
  numbers_[node.id] = objects_.size();
  state_of(&node, *heap_) = {.status = Status::virtual_, .fields = fields};
}

Node* EscapeWalk::field_value(const Node* object, size_t field, HeapState& heap) const {
  const std::span<Node*> fields = state_of(object, heap).fields;
  if (field < fields.size() && fields[field]) return fields[field];
  const Kind kind = kind_of(tracked(object)->shape->fields[field].type);
  return kind == Kind::ref ? graph_.null() : graph_.number(kind, 0);
}

void EscapeWalk::rule(bool& ruling) {
  ruling = true;
  is_sound_ = false;
}

// For a use that needs the value itself. A walk that is no longer sound goes on as if its wish had been met, to find
// as many rulings as it can.
Node* EscapeWalk::real(Node* value, HeapState& heap) {
  if (!tracked(value)) return value;
  const ObjectState known = state_of(value, heap);
  if (known.status == Status::real) return known.node;
  CHECK(known.status != Status::absent || !is_sound_);
  state_of(value, heap) = {.status = Status::real, .node = value};
  if (known.status == Status::absorbed) rule(rulings_[known.node->id].is_never_virtual);
  if (known.status == Status::disputed) {
    for_each_forward_edge(*known.merge, [&](size_t, HeapState& before) { real(value, before); });
  }
  if (known.is_virtual()) {
    escape(value, heap);
    for (Node* field : known.fields) {
      if (field) real(field, heap);
    }
  }
  return value;
}

// An allocation needs a state from which the interpreter could go on, so it is made at the last checkpoint.
void EscapeWalk::escape(Node* object, HeapState& heap) {
  if (is_locked(object, heap)) return rule(rulings_[object->id].keeps_locks);
  if (heap.checkpoint_sequence < tracked(object)->sequence) return rule(rulings_[object->id].is_never_virtual);
  Ruling::Allocation*& allocations = rulings_[heap.checkpoint->id].allocations;
  allocations = graph_.arena.make<Ruling::Allocation>(object, allocations);
  is_sound_ = false;
}

void EscapeWalk::append(Node* node) {
  node->block = block_;
  new_nodes_.push_back(node);
}

void EscapeWalk::forget_descriptions() {
  described_objects_.clear();
  described_states_.clear();
}

// For a slot of a frame state.
Node* EscapeWalk::describe(Node* value) {
  if (!is_virtual(value, *heap_)) return real(value, *heap_);
  for (const auto& [object, description] : described_objects_) {
    if (object == value) return description;
  }
  const Shape& shape = *tracked(value)->shape;
  const std::span<Node*> fields = state_of(value, *heap_).fields;
  Node* description = value;
  if (rewrites_) {
    description = graph_.make(Op::virtual_object, Kind::ref);
    description->class_id = shape.type;
  }
  described_objects_.emplace_back(value, description);

  ArenaVector<Node*> inputs(1, shape.length, arena_);
  auto add_field = [&](int32_t offset, BasicType type, Node* content) {
    if (rewrites_) inputs.insert(inputs.end(), {graph_.i32(offset), graph_.i32(static_cast<int>(type)), content});
  };
  for (size_t i = 0; i < fields.size(); i++) {
    if (shape.cache || !is_zero(fields[i]))
      add_field(shape.fields[i].offset, shape.fields[i].type, describe(fields[i]));
  }
  if (shape.cache) add_field(0, BasicType::reference, shape.cache);
  if (rewrites_) {
    description->inputs = graph_.arena.copy(inputs);
    append(description);
  }
  return description;
}

// `lock_depth` is that of the frame's newest monitor.
FrameState* EscapeWalk::describe(FrameState* state, int lock_depth) {
  if (!state) return nullptr;
  for (const auto& [original, described] : described_states_) {
    if (original == state) return described;
  }
  const int caller_depth = lock_depth - state->lock_count;
  FrameState copy = *state;
  copy.caller = describe(state->caller, caller_depth);
  ArenaVector<Node*> slots(state->slots.begin(), state->slots.end(), arena_);
  for (const ElidedLock& lock : heap_->locks) {
    if (lock.depth <= caller_depth || lock.depth > lock_depth) continue;
    copy.lock_slot_count = state->lock_count;
    slots.resize(state->slots.size() + state->lock_count);
    slots[state->slots.size() + (lock.depth - caller_depth - 1)] = lock.object;
  }
  for (Node*& slot : slots) {
    if (slot) slot = describe(resolve(slot));
  }
  FrameState* described = state;
  if (rewrites_ && (copy.caller != state->caller ||
                    !std::equal(slots.begin(), slots.end(), state->slots.begin(), state->slots.end()))) {
    copy.slots = graph_.arena.copy(slots);
    described = graph_.arena.make<FrameState>(copy);
  }
  described_states_.emplace_back(state, described);
  return described;
}

// Adds the virtual objects that can be reached from the value.
void EscapeWalk::gather(Node* value, ArenaVector<Node*>& objects) {
  if (!value || !is_virtual(value, *heap_) || std::count(objects.begin(), objects.end(), value) != 0) return;
  objects.push_back(value);
  if (is_locked(value, *heap_)) rule(rulings_[value->id].keeps_locks);
  for (Node* field : state_of(value, *heap_).fields) gather(field, objects);
}

Node* EscapeWalk::make_allocation(const Node* object) {
  const Shape& shape = *tracked(object)->shape;
  const Type type = Type::instance(shape.type, true, true);
  if (shape.cache) {
    return graph_.make(Op::box, type,
                       {field_value(object, 0, *heap_), shape.cache, graph_.i32(shape.fields[0].offset)});
  }
  return graph_.vm.facts(shape.type).is_array() ? graph_.make(Op::new_array, type, {shape.length})
                                                : graph_.make(Op::new_instance, type);
}

// A phi stands for all the objects that it has absorbed.
void EscapeWalk::explain_delay(const Node& allocation, const Node* object, ArenaVector<const Node*>& seen) const {
  if (std::ranges::count(seen, object) != 0) return;
  seen.push_back(object);
  if (object->op != Op::phi) return graph_.explainer->note_delay(allocation, *object);
  for (Node* input : object->inputs) explain_delay(allocation, resolve(input), seen);
}

// All the allocations have one state, in which all the objects are still virtual.
void EscapeWalk::materialize(const Node& checkpoint) {
  ArenaVector<Node*> objects(arena_);
  for (const Ruling::Allocation* next = rulings_[checkpoint.id].allocations; next; next = next->next) {
    gather(next->object, objects);
  }
  if (objects.empty()) return;
  FrameState* state = describe(checkpoint.state, heap_->lock_depth);
  for (Node* object : objects) {
    Node* allocation = make_allocation(object);
    allocation->class_id = allocation->type.bound;
    allocation->state = state;
    allocation->deoptimizes_on_throw = true;
    append(allocation);
    if (ArenaVector<const Node*> seen(arena_); rewrites_ && graph_.explainer) explain_delay(*allocation, object, seen);
    state_of(object, *heap_).status = Status::real;
    state_of(object, *heap_).node = allocation;
  }
  // The last one's stores come first, as they need no barrier.
  for (auto object = objects.rbegin(); object != objects.rend(); ++object) {
    const ObjectState known = state_of(*object, *heap_);
    for (size_t i = 0; i < known.fields.size(); i++) {
      if (is_zero(known.fields[i]) || is_box(*object)) continue;
      Node* store = graph_.make(Op::store, {}, {known.node, graph_.i32(0), real(known.fields[i], *heap_)});
      store->access = tracked(*object)->shape->fields[i];
      append(store);
    }
  }
  forget_descriptions();
}

}  // namespace carafe::compiler
