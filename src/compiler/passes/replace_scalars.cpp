// Partial escape analysis. An object is not allocated for as long as the code only reads, writes, tests and locks it:
// its fields are values, and frame states describe it so that deoptimisation can build it. On a path where it escapes,
// it is allocated at the last checkpoint before that.
//
//   p = new Point; p.x = a                     if (rare) { p = new Point; p.x = a; sink = p }
//   if (rare) sink = p                 -->     else use(a)
//   else use(p.x)

#include "base/flags.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/virtual_objects.h"
#include "object/object.h"

namespace carafe::compiler {
namespace {

// These bound the time that the pass takes, and the size of frame states.
constexpr int max_walks = 24;
constexpr size_t max_objects = 200;
constexpr int64_t max_array_length = 32;

bool is_worth_walking(const Graph& graph) {
  bool allocates = false;
  for (const Block* block : graph.blocks) {
    for (const Block* predecessor : block->predecessors) {
      if (predecessor->id >= block->id && !block->dominates(*predecessor)) return false;
    }
    allocates = allocates || std::ranges::any_of(block->nodes, is_allocation, &Node::op);
  }
  return allocates;
}

}  // namespace

bool EscapeWalk::run() {
  for (Shape* shape : shapes_) shape->is_in_loop_phis = false;
  for (Block* block : graph_.blocks) visit(*block);
  return is_sound_;
}

void EscapeWalk::visit(Block& block) {
  block_ = &block;
  if (block.is_loop_header) original_phis_[block.id] = arena_.copy(block.phis);
  enter(block);
  new_nodes_.clear();
  forget_descriptions();
  for (Node* node : block.nodes) {
    if (absorb(*node)) continue;
    const bool is_decided = node->has(effect::conditional) && decide_test(*node);
    for (Node*& input : node->inputs.subspan(is_decided ? 2 : 0)) {
      Node* value = real(resolve(input), *heap_);
      if (rewrites_) input = value;
    }
    node->state = describe(node->state, heap_->lock_depth);
    new_nodes_.push_back(node);
  }
  at_end_[block.id] = heap_;
  if (rewrites_) {
    block.phis.assign(new_phis_.begin(), new_phis_.end());
    block.nodes.assign(new_nodes_.begin(), new_nodes_.end());
  }
  for (const Block* successor : block.successors) {
    if (successor->id <= block.id) close_loop(*successor, successor->predecessor_index(&block));
  }
}

bool EscapeWalk::absorb(Node& node) {
  Node* first = node.inputs.empty() ? nullptr : resolve(node.input(0));
  const bool is_of_virtual = first && is_virtual(first, *heap_);
  switch (node.op) {
    case Op::new_instance:
    case Op::new_array:
    case Op::box: return absorb_allocation(node);
    case Op::load:
    case Op::store: return is_of_virtual && absorb_access(node);
    case Op::null_check: return is_of_virtual;
    case Op::class_of:
      if (is_of_virtual) aliases_[node.id] = graph_.class_pointer(tracked(first)->shape->type);
      return is_of_virtual;
    case Op::guard: return node.reason == Reason::unbalanced_monitors && absorb_monitor(node);
    case Op::monitor_enter:
    case Op::monitor_exit: return absorb_monitor(node);
    case Op::checkpoint: return absorb_checkpoint(node);
    case Op::keep_alive:
      // The object must exist all along, as a stack walk may look for it.
      for (Node* input : node.inputs) {
        if (tracked(resolve(input))) rule(rulings_[resolve(input)->id].is_never_virtual);
      }
      return false;
    default: return false;
  }
}

bool EscapeWalk::absorb_allocation(Node& node) {
  if (rulings_[node.id].is_never_virtual) return false;
  Node* length = node.op == Op::new_array ? resolve(node.input(0)) : graph_.i32(0);
  const ClassFacts& type = graph_.vm.facts(node.class_id);
  if (objects_.size() >= max_objects || (type.kind != ClassKind::instance && !type.is_array()) ||
      !length->is_number() || length->bits < 0 || length->bits > max_array_length) {
    return false;
  }
  Node* cache = node.op == Op::box ? node.input(1) : nullptr;
  auto shape = std::find_if(shapes_.begin(), shapes_.end(), [&](const Shape* known) {
    return known->type == node.class_id && known->length == length && known->cache == cache;
  });
  if (shape == shapes_.end()) {
    ArenaVector<Access> fields(graph_.arena);
    if (cache) {
      fields.push_back({.offset = static_cast<int32_t>(node.input(2)->bits),
                        .type = node.input(0)->kind() == Kind::i32 ? BasicType::int_ : BasicType::long_});
    }
    shape = shapes_.insert(shape, graph_.arena.make<Shape>(node.class_id, length, fields, cache));
  }
  const std::span<Node*> values = arena_.make_array<Node*>(cache ? 1 : 0);
  if (cache) values[0] = resolve(node.input(0));
  track(node, **shape, values);
  return true;
}

// Nothing if it cannot be told which field it is.
std::optional<size_t> EscapeWalk::field_of(const Node& access, Shape& shape) {
  const Node* index = resolve(access.input(1));
  const bool is_element = graph_.vm.facts(shape.type).is_array();
  if (access.access.location < Location::first_element || access.access.is_unsafe || !index->is_number() ||
      !fits<int16_t>(index->bits)) {
    return std::nullopt;
  }
  Access place{.offset = access.access.offset + static_cast<int32_t>(index->bits << access.access.scale),
               .location = access.access.location,
               .type = access.access.type};
  // Code that a failing check guards may name anything.
  const int64_t end = is_element
                          ? Array::elements_offset + (shape.length->bits << graph_.vm.facts(shape.type).element_shift)
                          : graph_.vm.facts(shape.type).instance_size;
  if (place.offset < (is_element ? Array::elements_offset : header::size) || place.offset + size_of(place.type) > end) {
    return std::nullopt;
  }
  for (size_t field = 0; field < shape.fields.size(); field++) {
    const Access& known = shape.fields[field];
    if (known.offset == place.offset && known.type == place.type && (shape.cache || known.location == place.location))
      return field;
    if (known.offset < place.offset + size_of(place.type) && place.offset < known.offset + size_of(known.type)) {
      return std::nullopt;
    }
  }
  if (shape.cache) return std::nullopt;
  shape.fields.push_back(place);
  is_sound_ &= !shape.is_in_loop_phis;
  return shape.fields.size() - 1;
}

bool EscapeWalk::absorb_access(Node& node) {
  Node* object = resolve(node.input(0));
  Shape& shape = *tracked(object)->shape;
  if (node.access.location == Location::array_length) {
    aliases_[node.id] = shape.length;
    return true;
  }
  const std::optional<size_t> field = field_of(node, shape);
  if (!field || (shape.cache && node.op == Op::store)) return false;
  if (node.op == Op::load) {
    aliases_[node.id] = field_value(object, *field, *heap_);
    return true;
  }

  Node* value = resolve(node.input(2));
  if (!value->type.is_within(Type::stored(node.access.type))) {
    if (node.access.type == BasicType::boolean) return false;
    value = graph_.make(Op::narrow, Type::stored(node.access.type), {value});
    value->narrowed = node.access.type;
    append(value);
  }
  std::span<Node*>& fields = state_of(object, *heap_).fields;
  const std::span<Node*> changed = arena_.make_array<Node*>(shape.fields.size());
  std::copy(fields.begin(), fields.end(), changed.begin());
  changed[*field] = value;
  fields = changed;
  forget_descriptions();
  return true;
}

bool EscapeWalk::absorb_monitor(Node& node) {
  forget_descriptions();
  if (node.op == Op::monitor_enter) {
    Node* object = resolve(node.input(0));
    heap_->lock_depth++;
    if (!is_virtual(object, *heap_) || is_box(object) || rulings_[object->id].keeps_locks || !flags.eliminate_locks)
      return false;
    heap_->locks.push_back({.depth = heap_->lock_depth, .object = object});
    return true;
  }
  const bool is_elided = !heap_->locks.empty() && heap_->locks.back().depth == heap_->lock_depth;
  if (node.op == Op::monitor_exit) {
    if (is_elided) heap_->locks.pop_back();
    heap_->lock_depth--;
  } else if (is_elided) {
    // The guard compares the top of the lock stack with the object that is about to be unlocked.
    Node* newest = heap_->locks.back().object;
    if (resolve(node.input(0)) != newest && resolve(node.input(1)) != newest) rule(rulings_[newest->id].keeps_locks);
  }
  return is_elided;
}

// The one before a loop is left for the guards that are hoisted out of that.
bool EscapeWalk::absorb_checkpoint(Node& node) {
  materialize(node);
  heap_->checkpoint = &node;
  heap_->checkpoint_sequence = ++sequence_;
  return !is_before_loop(node);
}

// A virtual object is not null, is the same as no other, and has a known class. The test becomes one of constants.
bool EscapeWalk::decide_test(Node& node) {
  Node* a = resolve(node.input(0));
  Node* b = resolve(node.input(1));
  if (!is_virtual(a, *heap_) && !is_virtual(b, *heap_)) return false;
  bool holds = a == b;
  if (tests_class(node.condition)) {
    if (b->op != Op::class_pointer) return false;
    const ClassId type = tracked(a)->shape->type;
    const bool is_exact = node.condition == Condition::exact || node.condition == Condition::not_exact;
    holds = is_exact ? type == b->class_id : graph_.vm.is_subtype(type, b->class_id);
  } else {
    // Two boxes may be one object of the cache.
    if ((is_box(a) || is_box(b)) && !a->is_null() && !b->is_null()) return false;
    // An object that a phi has absorbed may be that phi.
    for (Node* side : {a, b}) {
      if (!is_virtual(side, *heap_)) real(side, *heap_);
    }
  }
  if (rewrites_) {
    const bool is_negative = (static_cast<int>(node.condition) & 1) != 0;
    node.condition = holds != is_negative ? Condition::equal : Condition::not_equal;
    node.inputs[0] = node.inputs[1] = graph_.i32(0);
  }
  return true;
}

bool replace_scalars(Graph& graph) {
  if (!is_worth_walking(graph)) return false;
  const std::span<Ruling> rulings = graph.arena.make_array<Ruling>(graph.node_count());
  ArenaVector<Shape*> shapes(graph.arena);
  for (int walks = 0; walks < max_walks; walks++) {
    if (!EscapeWalk(graph, rulings, shapes, false).run()) continue;
    CHECK(EscapeWalk(graph, rulings, shapes, true).run());
    return true;
  }
  return false;
}

}  // namespace carafe::compiler
