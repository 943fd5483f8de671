// Where control flow meets, a phi carries the lanes of a Vector API object and not the object.
//
// A loop's header must decide that before it has seen the loop. It goes by the class of what enters, and guards for
// that class on the way back. If a box comes back where it expected none, the build starts over with a note of it.

#include "compiler/builder/parser.h"
#include "compiler/ir/vector_boxes.h"
#include "object/object.h"

namespace carafe::compiler {
namespace {

bool is_box(Node* value) { return value && unrefined(value)->op == Op::vector_box; }

ClassId noted_class(const MethodNotes& notes, uint32_t header_bci, uint32_t slot) {
  for (const CarriedVector* note = notes.carried_vectors; note; note = note->next) {
    if (note->header_bci == header_bci && note->slot == slot) return note->type;
  }
  return ClassId::none;
}

}  // namespace

void Parser::checkpoint_vectors(FrameState* state) {
  graph.has_vectors = true;  // So that `box_vectors` removes it.
  Node* node = graph.make(Op::checkpoint, {});
  node->state = state;
  node->reason = Reason::intrinsic;
  emit.add(node);
}

Node* Parser::unbox_vector(Node* object, const VectorClass& expected, FrameState* state) {
  const bool is_known = object->type.is_non_null && object->type.bound == expected.type;
  if (is_known && is_box(object)) return unrefined(object)->input(0);
  if (!is_known) {
    for (const Test test : {Test{Condition::not_equal, object, graph.null()},
                            Test{Condition::exact, object, graph.class_pointer(expected.type)}}) {
      Node* node = graph.make(Op::guard, {}, {test.a, test.b});
      node->condition = test.condition;
      node->reason = Reason::intrinsic;
      node->state = state;
      emit.add(node);
    }
  }
  const Access elements{.offset = Array::elements_offset, .location = Location::immutable};
  Node* array = load_field(object, payload_field(vm));
  return expected.from_stored(emit, expected.stored_lanes(emit).load(elements, array, graph.i32(0)));
}

// An object that exists already stays itself.
std::optional<VectorClass> Parser::unbox_arrivals(std::span<Emitter::Arrival> arrivals) {
  if (arrivals.empty() || !std::ranges::all_of(arrivals, is_box, &Emitter::Arrival::value)) return std::nullopt;
  Node* first = arrivals.front().value;
  const std::optional<VectorClass> common = VectorClass::of(vm, first);
  auto is_alike = [&](const Emitter::Arrival& other) {
    return other.value && other.value->type.is_non_null && other.value->type.bound == first->type.bound;
  };
  auto is_same = [&](const Emitter::Arrival& other) { return unrefined(other.value) == unrefined(first); };
  if (!common || !std::ranges::all_of(arrivals, is_alike) || std::ranges::all_of(arrivals, is_same))
    return std::nullopt;
  for (Emitter::Arrival& arrival : arrivals) {
    emit.block = arrival.block;
    arrival.value = unbox_vector(arrival.value, *common, nullptr);
  }
  return common;
}

void Parser::merge_with_vectors(std::span<const Edge> edges, const BasicBlock& block) {
  if (edges.size() == 1) return merge(edges);
  const std::span<const VectorClass*> classes = graph.arena.make_array<const VectorClass*>(edges.front().frame.top);
  const std::span<Emitter::Arrival> arrivals = graph.arena.make_array<Emitter::Arrival>(edges.size());
  for (size_t slot = 0; slot < classes.size(); slot++) {
    for (size_t i = 0; i < edges.size(); i++) arrivals[i] = {edges[i].block, edges[i].frame.slots[slot]};
    const std::optional<VectorClass> common = unbox_arrivals(arrivals);
    if (!common) continue;
    classes[slot] = graph.arena.make<VectorClass>(*common);
    for (size_t i = 0; i < edges.size(); i++) edges[i].frame.slots[slot] = arrivals[i].value;
  }
  merge(edges);
  box_slots(classes, block.start);
}

// Even with no new box, an old one is better allocated here than in a block that dominates this, as in a loop.
void Parser::box_slots(std::span<const VectorClass* const> classes, uint32_t bci) {
  for (size_t slot = 0; slot < classes.size(); slot++) {
    if (classes[slot]) frame_.slots[slot] = classes[slot]->box(emit, frame_.slots[slot]);
  }
  checkpoint_vectors(make_state(bci, frame_.top, Resume::before));
}

// Any one of the return instructions will do for the state.
Node* Parser::join_returns_with_vectors() {
  const std::optional<VectorClass> common = unbox_arrivals(returns_);
  Node* result = emit.join(returns_);
  if (!common) return result;
  std::ranges::fill(frame_.slots, nullptr);
  frame_.slots[local_count_] = common->box(emit, result);
  frame_.lock_count = facts_.is_synchronized() ? 1 : 0;
  checkpoint_vectors(make_state(return_bci_, local_count_ + 1, Resume::before));
  return frame_.slots[local_count_];
}

// Also leaves the checkpoint that comes before every loop.
std::span<const VectorClass*> Parser::unbox_before_loop(const BasicBlock& header, const BitSet& written) {
  const MethodNotes& notes = build_.notes_on(method_);
  std::span<const VectorClass*> classes;
  const bool may_unbox = !notes.has_irregular_loops && !build_.notes_on(build_.task.method).compares_vectors;
  for (uint32_t slot = 0; slot < frame_.top && may_unbox; slot++) {
    Node* value = frame_.slots[slot];
    if (!value || value->kind() != Kind::ref || value->is_null() || (slot < local_count_ && !written.contains(slot)))
      continue;
    std::optional<VectorClass> carried = VectorClass::of(vm, value);
    if (!carried) carried = VectorClass::named(vm, noted_class(notes, header.start, slot));
    if (!carried || vm.has_trapped(method_, header.start, Reason::intrinsic)) continue;
    if (classes.empty()) classes = graph.arena.make_array<const VectorClass*>(frame_.top);
    classes[slot] = graph.arena.make<VectorClass>(*carried);
  }
  if (classes.empty()) {
    checkpoint(header.start);
    return classes;
  }

  FrameState* state = make_state(header.start, frame_.top, Resume::before);
  if (needs_gate_place()) place_gate(state);
  const Frame unboxed = copy_of(frame_);
  for (size_t slot = 0; slot < classes.size(); slot++) {
    if (classes[slot] && vm.state_of(classes[slot]->type) != ClassState::initialized) classes[slot] = nullptr;
    if (classes[slot]) unboxed.slots[slot] = unbox_vector(frame_.slots[slot], *classes[slot], state);
  }
  checkpoint(header.start);
  frame_ = unboxed;
  return classes;
}

bool Parser::unbox_for_next_round(const BasicBlock& header, const Target& target) {
  MethodNotes& notes = build_.notes_on(method_);
  FrameState* state = make_state(header.start, frame_.top, Resume::before);
  for (uint32_t slot = 0; slot < std::min(frame_.top, target.header_frame.top); slot++) {
    const Node* known = target.header_frame.slots[slot];
    Node*& value = frame_.slots[slot];
    if (!known || known->block != target.header || !value || value->kind() != Kind::ref) continue;
    if (known->op == Op::vector_box) {
      value = unbox_vector(value, VectorClass::of_box(*known), state);
    } else if (is_box(value) && VectorClass::of(vm, value) && !notes.has_irregular_loops &&
               noted_class(notes, header.start, slot) == ClassId::none) {
      notes.carried_vectors =
          graph.arena.make<CarriedVector>(header.start, slot, value->type.bound, notes.carried_vectors);
      build_.is_abandoned = true;
    }
  }
  if (build_.is_abandoned) emit.block = nullptr;
  return !build_.is_abandoned;
}

bool Parser::may_compare_identities(Node* left, Node* right) {
  if (left->is_null() || right->is_null() || !(is_box(left) || is_box(right))) return true;
  if (std::exchange(build_.notes_on(build_.task.method).compares_vectors, true)) return true;
  build_.is_abandoned = true;
  emit.block = nullptr;
  return false;
}

}  // namespace carafe::compiler
