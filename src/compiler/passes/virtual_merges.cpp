// Virtual objects where control flow meets. An object that is virtual on every edge stays so, with phis for its fields.
// A phi of virtual objects of one shape is a virtual object itself, provided that they are not used again. A loop
// header assumes the best, and its back edges check.
#include "compiler/passes/virtual_objects.h"

namespace carafe::compiler {
namespace {

using Status = ObjectState::Status;

}  // namespace

void EscapeWalk::enter(Block& block) {
  new_phis_.clear();
  if (block.predecessors.empty()) {
    heap_ = arena_.make<HeapState>(arena_);
    return;
  }
  heap_ = arena_.make<HeapState>(*at_end_[block.dominator->id]);
  if (block.predecessors.size() == 1 && block.phis.empty()) return;

  if (block.is_loop_header) loop_fields_[block.id] = arena_.make<ArenaVector<LoopField>>(arena_);
  bool is_first = true;
  for_each_forward_edge(block, [&](size_t, const HeapState& before) {
    if (!std::exchange(is_first, false)) return require_same_locks(before);
    heap_->locks = before.locks;
    heap_->lock_depth = before.lock_depth;
  });
  for (size_t number = 0; number < heap_->objects.size(); number++) {
    if (heap_->objects[number].status != Status::absent) merge_object(objects_[number].node);
  }
  for (Node* phi : block.phis) {
    if (merge_phi(*phi)) continue;
    new_phis_.push_back(phi);
    for_each_forward_edge(block, [&](size_t edge, HeapState& before) {
      Node* input = real(resolve(phi->input(edge)), before);
      if (rewrites_) phi->inputs[edge] = input;
    });
  }
  if (block.is_loop_header) at_header_[block.id] = arena_.make<HeapState>(*heap_);
}

void EscapeWalk::require_same_locks(const HeapState& other) {
  if (heap_->locks == other.locks) return;
  for (const HeapState* side : std::initializer_list<const HeapState*>{heap_, &other}) {
    for (const ElidedLock& lock : side->locks) rule(rulings_[lock.object->id].keeps_locks);
  }
}

// On back edges it takes itself, until close_loop() knows better.
Node* EscapeWalk::make_phi(Type type, FunctionRef<Node*(size_t edge, HeapState& heap)> input) {
  const std::span<Node*> inputs = arena_.make_array<Node*>(block_->predecessors.size());
  for_each_forward_edge(*block_, [&](size_t edge, HeapState& before) { inputs[edge] = input(edge, before); });
  Node* phi = graph_.make(Op::phi, type, inputs);
  std::replace(phi->inputs.begin(), phi->inputs.end(), static_cast<Node*>(nullptr), phi);
  phi->block = block_;
  new_phis_.push_back(phi);
  return phi;
}

void EscapeWalk::merge_object(Node* object) {
  const ObjectState* first = nullptr;
  bool has_one_status = true;
  bool has_one_node = true;
  for_each_forward_edge(*block_, [&](size_t, HeapState& before) {
    const ObjectState& known = state_of(object, before);
    if (!first) first = &known;
    has_one_status &= known.status == first->status;
    has_one_node &= known.node == first->node && known.merge == first->merge;
  });
  ObjectState merged = *first;
  if (has_one_status && merged.is_virtual()) {
    const ArenaVector<Node*> sources(block_->predecessors.size(), object, arena_);
    merged.fields = merge_fields(object, sources);
  } else if (has_one_status && merged.status == Status::real && !has_one_node) {
    merged.node = make_phi(Type::instance(tracked(object)->shape->type, true, true),
                           [&](size_t, HeapState& before) { return real(object, before); });
  } else if (!has_one_status || !has_one_node) {
    merged = {.status = Status::disputed, .merge = block_};
  }
  state_of(object, *heap_) = merged;
}

// `sources` has the virtual object on each forward edge.
std::span<Node*> EscapeWalk::merge_fields(Node* holder, std::span<Node* const> sources) {
  Shape& shape = *tracked(holder)->shape;
  shape.is_in_loop_phis |= block_->is_loop_header;
  const std::span<Node*> fields = arena_.make_array<Node*>(shape.fields.size());
  for (size_t field = 0; field < fields.size(); field++) {
    bool is_same = true;
    bool is_always_virtual = true;
    bool is_own_holder = !block_->is_loop_header;
    for_each_forward_edge(*block_, [&](size_t edge, HeapState& before) {
      Node* value = field_value(sources[edge], field, before);
      is_same &= !fields[field] || fields[field] == value;
      is_always_virtual &= is_virtual(value, before);
      is_own_holder &= value == sources[edge];
      fields[field] = value;
    });
    if (is_own_holder) {
      fields[field] = holder;
    } else if (!is_same || (block_->is_loop_header && !is_always_virtual)) {
      fields[field] = make_phi(Type::stored(shape.fields[field].type), [&](size_t edge, HeapState& before) {
        return real(field_value(sources[edge], field, before), before);
      });
    }
    if (block_->is_loop_header) loop_fields_[block_->id]->push_back({holder, field, fields[field]});
  }
  return fields;
}

// Gives whether the phi is dropped.
bool EscapeWalk::merge_phi(Node& phi) {
  if (phi.kind() != Kind::ref || rulings_[phi.id].is_never_virtual) return false;
  const std::span<Node*> sources = arena_.make_array<Node*>(phi.inputs.size());
  Node* first = nullptr;
  bool is_one_value = !block_->is_loop_header;
  bool can_absorb = true;
  for_each_forward_edge(*block_, [&](size_t edge, HeapState& before) {
    Node* source = sources[edge] = resolve(phi.input(edge));
    if (!first) first = source;
    is_one_value &= source == first;
    can_absorb = can_absorb && is_virtual(source, before) && !is_locked(source, before) &&
                 tracked(source)->shape == tracked(first)->shape;
  });
  if (is_one_value) aliases_[phi.id] = first;
  if (is_one_value || !can_absorb) return is_one_value;

  track(phi, *tracked(first)->shape, {});
  const std::span<Node*> fields = merge_fields(&phi, sources);
  state_of(&phi, *heap_).fields = fields;
  for_each_forward_edge(*block_, [&](size_t edge, HeapState&) {
    // Two phis that take one object would part ways when either is changed.
    ObjectState& source = state_of(sources[edge], *heap_);
    if (source.status == Status::absorbed && source.node != &phi) rule(rulings_[phi.id].is_never_virtual);
    source = {.status = Status::absorbed, .node = &phi};
  });
  return true;
}

void EscapeWalk::escape_before_loop(Node* object, const Block& header) {
  for_each_forward_edge(header, [&](size_t, HeapState& before) { real(object, before); });
}

void EscapeWalk::close_phi(Node& phi, size_t edge) {
  Node* source = resolve(phi.input(edge));
  if (!tracked(&phi)) {
    source = real(source, *heap_);
    if (rewrites_) phi.inputs[edge] = source;
    return;
  }
  // An object from before the loop could be used again, and so could one that another phi takes too.
  const Block& header = *phi.block;
  const auto takers = std::count_if(objects_.begin(), objects_.end(), [&](const TrackedObject& other) {
    return other.node->block == &header && other.node->op == Op::phi && resolve(other.node->input(edge)) == source;
  });
  if (!is_virtual(source, *heap_) || tracked(source)->shape != tracked(&phi)->shape ||
      !header.loop_contains(*source->block) || takers > 1) {
    rule(rulings_[phi.id].is_never_virtual);
  }
}

void EscapeWalk::close_loop(const Block& header, size_t edge) {
  HeapState& assumed = *at_header_[header.id];
  require_same_locks(assumed);
  for (Node* phi : original_phis_[header.id]) close_phi(*phi, edge);
  for (const auto& [holder, field, value] : *loop_fields_[header.id]) {
    Node* source = holder->block == &header && holder->op == Op::phi ? resolve(holder->input(edge)) : holder;
    if (!is_virtual(source, *heap_) || tracked(source)->shape != tracked(holder)->shape) continue;
    Node* next = field_value(source, field, *heap_);
    if (!tracked(value)) {
      value->inputs[edge] = real(next, *heap_);
    } else if (next != value) {
      escape_before_loop(value, header);
    }
  }
  for (size_t number = 0; number < assumed.objects.size(); number++) {
    Node* object = objects_[number].node;
    if (!assumed.objects[number].is_virtual() || header.loop_contains(*object->block)) continue;
    const ObjectState& known = state_of(object, *heap_);
    if (known.status == Status::absorbed) {
      rule(rulings_[known.node->id].is_never_virtual);
    } else if (!known.is_virtual()) {
      escape_before_loop(object, header);
    }
  }
}

}  // namespace carafe::compiler
