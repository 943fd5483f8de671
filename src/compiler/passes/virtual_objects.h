// What escape analysis knows of the objects that a method allocates, at one point of the method.
#pragma once

#include "compiler/ir/graph.h"

namespace carafe::compiler {

// A class, or an array class and a length, with the fields or elements that the method is seen to store.
struct Shape {
  ClassId type;
  Node* length;  // A constant, which is zero for an instance.
  ArenaVector<Access> fields;
  Node* cache = nullptr;         // Of a box, whose one field is its value.
  bool is_in_loop_phis = false;  // A loop header has made phis for the fields as they were.
};

// The result of an allocation, or of a phi of those.
struct TrackedObject {
  Node* node;
  Shape* shape;
  uint32_t sequence;  // Orders it among the checkpoints.
};

struct ObjectState {
  enum class Status : uint8_t {
    absent,    // Its definition does not dominate this point.
    virtual_,  // It has not been allocated, and `fields` are all there is of it.
    real,      // It has been, by `node`.
    // These two hold only for as long as nothing uses the object again.
    absorbed,  // The virtual phi `node` has taken its place.
    disputed,  // The edges into `merge` disagree about it.
  };

  Status status = Status::absent;
  Node* node = nullptr;
  const Block* merge = nullptr;
  // By the shape's list, and never changed in place. What is null or beyond the end is zero. A reference to a tracked
  // object is that object's own node, whatever its status.
  std::span<Node*> fields;

  bool is_virtual() const { return status == Status::virtual_; }
};

// A monitor of a virtual object, which is not in the lock stack.
struct ElidedLock {
  int depth;  // How many monitors the code holds with this one, not counting those it started with.
  Node* object;

  bool operator==(const ElidedLock&) const = default;
};

struct HeapState {
  explicit HeapState(Arena& arena) : objects(arena), locks(arena) {}

  ArenaVector<ObjectState> objects;  // By the number of the object. Those beyond the end are absent.
  ArenaVector<ElidedLock> locks;
  int lock_depth = 0;
  // The last one that dominates this point.
  const Node* checkpoint = nullptr;
  uint32_t checkpoint_sequence = 0;
};

// What earlier walks have learnt about one node.
struct Ruling {
  struct Allocation {
    Node* object;
    Allocation* next;
  };

  bool is_never_virtual;
  bool keeps_locks;
  Allocation* allocations;  // At a checkpoint: the objects that become real there.
};

// One walk over the graph, which keeps every object virtual until a ruling says otherwise. Where that turns out to be
// impossible it adds a ruling, and is then no longer sound. A walk that repeats a sound one may rewrite the graph.
class EscapeWalk {
 public:
  EscapeWalk(Graph& graph, std::span<Ruling> rulings, ArenaVector<Shape*>& shapes, bool rewrites);

  // Gives whether the walk was sound.
  bool run();

 private:
  // A phi for a field at a loop header, or else the virtual object that the field is assumed to keep.
  struct LoopField {
    Node* holder;
    size_t field;
    Node* value;
  };

  // virtual_objects.cpp: objects, and the frame states that describe them.
  Node* resolve(Node* value) const;
  const TrackedObject* tracked(const Node* value) const;
  ObjectState& state_of(const Node* object, HeapState& heap) const;
  bool is_virtual(const Node* value, HeapState& heap) const;
  bool is_box(const Node* value) const { return tracked(value) && tracked(value)->shape->cache; }
  static bool is_locked(const Node* value, const HeapState& heap);
  void track(Node& node, Shape& shape, std::span<Node*> fields);
  Node* field_value(const Node* object, size_t field, HeapState& heap) const;
  Node* real(Node* value, HeapState& heap);
  void escape(Node* object, HeapState& heap);
  void rule(bool& ruling);
  Node* describe(Node* value);
  FrameState* describe(FrameState* state, int lock_depth);
  void gather(Node* value, ArenaVector<Node*>& objects);
  Node* make_allocation(const Node* object);
  void explain_delay(const Node& allocation, const Node* object, ArenaVector<const Node*>& seen) const;
  void materialize(const Node& checkpoint);
  void append(Node* node);
  void forget_descriptions();

  // replace_scalars.cpp: the nodes of a block. Each of these gives whether the node is dropped.
  void visit(Block& block);
  bool absorb(Node& node);
  bool absorb_allocation(Node& node);
  bool absorb_access(Node& node);
  bool absorb_monitor(Node& node);
  bool absorb_checkpoint(Node& node);
  bool decide_test(Node& node);
  std::optional<size_t> field_of(const Node& access, Shape& shape);

  // virtual_merges.cpp: the edges between blocks.
  void enter(Block& block);
  void require_same_locks(const HeapState& other);
  void merge_object(Node* object);
  bool merge_phi(Node& phi);
  std::span<Node*> merge_fields(Node* holder, std::span<Node* const> sources);
  Node* make_phi(Type type, FunctionRef<Node*(size_t edge, HeapState& heap)> input);
  void close_loop(const Block& header, size_t edge);
  void close_phi(Node& phi, size_t edge);
  void escape_before_loop(Node* object, const Block& header);
  template <typename Visit>
  void for_each_forward_edge(const Block& block, Visit visit) const {
    for (size_t edge = 0; edge < block.predecessors.size(); edge++) {
      if (block.predecessors[edge]->id < block.id) visit(edge, *at_end_[block.predecessors[edge]->id]);
    }
  }

  Graph& graph_;
  std::span<Ruling> rulings_;  // By the id of an original node, as are the next two.
  Arena arena_;
  std::span<Node*> aliases_;
  std::span<uint32_t> numbers_;  // One more than the object's number, or zero.
  ArenaVector<Shape*>& shapes_;
  const bool rewrites_;
  bool is_sound_ = true;

  ArenaVector<TrackedObject> objects_;
  uint32_t sequence_ = 0;
  std::span<HeapState*> at_end_;  // By block id, as are the next three.
  std::span<std::span<Node*>> original_phis_;
  std::span<HeapState*> at_header_;
  std::span<ArenaVector<LoopField>*> loop_fields_;

  Block* block_ = nullptr;
  HeapState* heap_ = nullptr;
  ArenaVector<Node*> new_phis_;
  ArenaVector<Node*> new_nodes_;
  // Good until an object or a lock changes.
  ArenaVector<std::pair<const Node*, Node*>> described_objects_;
  ArenaVector<std::pair<const FrameState*, FrameState*>> described_states_;
};

}  // namespace carafe::compiler
