// Removes the `vector_box`es. A state describes one, so that deoptimisation can build it. Any other use gets an object,
// which is allocated at the last checkpoint before that use, unless one has been on every path to it.
//
//   v = vector_box lanes                      if (rare) { v = new Vector(lanes); sink = v }
//   if (rare) sink = v                 -->    use(lanes)
//   use(lanes)
//
// Unlike other objects, these have no identity to keep, so paths that disagree about one can meet at no cost.

#include "compiler/ir/vector_boxes.h"
#include "compiler/passes/passes.h"
#include "object/object.h"

namespace carafe::compiler {
namespace {

class Boxer {
 public:
  explicit Boxer(Graph& graph)
      : graph_(graph),
        emit_(graph),
        allocations_(graph.arena),
        described_boxes_(graph.arena),
        described_states_(graph.arena) {}

  void run() {
    const std::span<Node*> last_checkpoints = graph_.arena.make_array<Node*>(graph_.blocks.size());
    for (Block* block : graph_.blocks) {
      last_checkpoints[block->id] = plan(*block, block->dominator ? last_checkpoints[block->dominator->id] : nullptr);
    }
    for (Block* block : graph_.blocks) rewrite(*block);
  }

 private:
  struct Allocation {
    const Node* box;
    const Node* checkpoint;
    Node* object;  // It is in no block until rewrite() has come to the checkpoint.
  };

  // Gives the last checkpoint that dominates the block's end.
  Node* plan(Block& block, Node* checkpoint) {
    for (Node* node : block.nodes) {
      if (node->op == Op::checkpoint) checkpoint = node;
      for (Node*& input : node->inputs) {
        if (input->op != Op::vector_box) continue;
        input = node->op == Op::keep_alive ? input->input(0) : object_for(*input, *checkpoint, block);
      }
    }
    for (Block* successor : block.successors) {
      for (Node* phi : successor->phis) {
        Node*& input = phi->inputs[successor->predecessor_index(&block)];
        if (input->op == Op::vector_box) input = object_for(*input, *checkpoint, block);
      }
    }
    return checkpoint;
  }

  Node* object_for(const Node& box, const Node& checkpoint, const Block& user) {
    for (const Allocation& known : allocations_) {
      if (known.box == &box && known.checkpoint->block->dominates(user)) return known.object;
    }
    allocations_.push_back({.box = &box, .checkpoint = &checkpoint, .object = graph_.make(Op::new_instance, box.type)});
    return allocations_.back().object;
  }

  // The loop passes and escape analysis have no need of the checkpoints that were made for vectors.
  void rewrite(Block& block) {
    const std::span<Node*> nodes = graph_.arena.copy(block.nodes);
    block.nodes.clear();
    emit_.block = &block;
    forget_descriptions();
    for (Node* node : nodes) {
      const bool is_checkpoint = node->op == Op::checkpoint;
      if (is_checkpoint) allocate_at(*node);
      const bool is_spent = is_checkpoint && (!graph_.is_optimizing || node->reason == Reason::intrinsic);
      if (is_spent || node->op == Op::vector_box) continue;
      node->state = describe(node->state);
      block.nodes.push_back(node);
    }
  }

  void allocate_at(const Node& checkpoint) {
    for (const Allocation& allocation : allocations_) {
      if (allocation.checkpoint != &checkpoint) continue;
      allocate(*allocation.box, *allocation.object, describe(checkpoint.state));
      forget_descriptions();
    }
  }

  void allocate(const Node& box, Node& object, FrameState* state) {
    auto add = [&](Node* allocation) {
      allocation->class_id = allocation->type.bound;
      allocation->state = state;
      allocation->deoptimizes_on_throw = true;
      return emit_.add(allocation);
    };
    const VectorClass boxed = VectorClass::of_box(box);
    const ClassId array_class = graph_.vm.primitive_array_class(boxed.element());
    Node* array = add(graph_.make(Op::new_array, Type::instance(array_class, true, true), {graph_.i32(boxed.count)}));
    const Lanes stored = boxed.stored_lanes(emit_);
    stored.store({.offset = Array::elements_offset, .location = location_of(stored.type())}, array, graph_.i32(0),
                 boxed.to_stored(emit_, box.input(0)));
    const FieldFacts field = payload_field(graph_.vm);
    emit_.access(
        Op::store, {},
        {.offset = static_cast<int32_t>(field.offset), .location = location_of(field.id), .type = BasicType::reference},
        {add(&object), graph_.i32(0), array});
  }

  void forget_descriptions() {
    described_boxes_.clear();
    described_states_.clear();
  }

  FrameState* describe(FrameState* state) {
    if (!state) return nullptr;
    for (const auto& [original, described] : described_states_) {
      if (original == state) return described;
    }
    auto is_box = [](const Node* slot) { return slot && slot->op == Op::vector_box; };
    FrameState* caller = describe(state->caller);
    FrameState* described = state;
    if (caller != state->caller || std::ranges::any_of(state->slots, is_box)) {
      described = graph_.arena.make<FrameState>(*state);
      described->caller = caller;
      described->slots = graph_.arena.copy(state->slots);
      for (Node*& slot : described->slots) slot = is_box(slot) ? describe(*slot) : slot;
    }
    described_states_.emplace_back(state, described);
    return described;
  }

  // An object that exists is kept, as it may be locked.
  Node* describe(const Node& box) {
    for (const auto& [known, checkpoint, object] : allocations_) {
      if (known == &box && object->block && object->block->dominates(*emit_.block)) return object;
    }
    for (const auto& [known, description] : described_boxes_) {
      if (known == &box) return description;
    }
    const VectorClass boxed = VectorClass::of_box(box);
    Node* array =
        add_description(graph_.vm.primitive_array_class(boxed.element()), boxed.count, Array::elements_offset,
                        boxed.is_mask() ? -size_of(boxed.lane) : static_cast<int>(BasicType::void_), box.input(0));
    Node* object = add_description(boxed.type, 0, static_cast<int32_t>(payload_field(graph_.vm).offset),
                                   static_cast<int>(BasicType::reference), array);
    described_boxes_.emplace_back(&box, object);
    return object;
  }

  Node* add_description(ClassId type, int32_t length, int32_t offset, int32_t field_type, Node* content) {
    Node* description = graph_.make(Op::virtual_object, Kind::ref,
                                    {graph_.i32(length), graph_.i32(offset), graph_.i32(field_type), content});
    description->class_id = type;
    return emit_.add(description);
  }

  Graph& graph_;
  Emitter emit_;
  ArenaVector<Allocation> allocations_;
  // Good until the block ends or an object is allocated.
  ArenaVector<std::pair<const Node*, Node*>> described_boxes_;
  ArenaVector<std::pair<const FrameState*, FrameState*>> described_states_;
};

}  // namespace

bool box_vectors(Graph& graph) {
  Boxer(graph).run();
  return false;
}

}  // namespace carafe::compiler
