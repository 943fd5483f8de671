#include "compiler/passes/vector_accesses.h"

#include "base/os.h"
#include "compiler/passes/known_memory.h"

namespace carafe::compiler {
namespace {

bool is_store(const Node* access) { return access->op == Op::store; }
bool has_object(const Node& access) { return access.input(0)->kind() == Kind::ref; }
bool takes_element(const Node* access) {
  return has_object(*access) && access->input(1)->kind() == Kind::i32 && !access->access.is_unsafe;
}

}  // namespace

Node* VectorAccesses::moving_part(const Node& access) const {
  return access.input(loop_.is_invariant(access.input(0)) ? 1 : 0);
}

bool VectorAccesses::has_stream() const {
  return std::ranges::any_of(all_, [&](const Node* access) { return is_stream(*access); });
}

bool VectorAccesses::may_decline() const { return !rivals_.empty() || !std::ranges::all_of(all_, takes_element); }

bool VectorAccesses::has_regular_address(const Node& node) const {
  const Access& access = node.access;
  const bool moves_base = !loop_.is_invariant(node.input(0));
  if (node.input(0)->op == Op::stack_array || (moves_base && (has_object(node) || node.has_index()))) return false;
  Node* moving = moving_part(node);
  if (takes_element(&node)) {
    if (node.has_index() && 1 << access.scale != size_of(access.type)) return false;
    return is_stream(node) ? counter_.is_followed_by(loop_, moving) : node.op == Op::load;
  }
  if (counter_.step != 1 || moving->kind() != Kind::i64) return false;
  return counter_.slope_of(loop_, moving, [](Node*) {}).value_or(0) * (1 << access.scale) == size_of(access.type);
}

bool VectorAccesses::add(Node& access) {
  if (access.access.is_ordered || !is_element(access.access.location) || !has_regular_address(access)) return false;
  // After a fault, the loop itself runs those rounds again.
  if (access.access.is_unsafe && std::ranges::any_of(all_, is_store)) return false;
  for (Node* earlier : all_) {
    if (is_store(earlier) ? !may_meet_safely(*earlier, access)
                          : is_store(&access) && !may_meet_safely(access, *earlier))
      return false;
  }
  all_.push_back(&access);
  return true;
}

// Then the distance between them stays the same, and the rounds run in their order.
bool VectorAccesses::are_in_step(const Node& store, const Node& other) const {
  return counter_.step == 1 && is_stream(other) && size_of(store.access.type) == size_of(other.access.type);
}

// A store may meet another access in the same round, or in another vector's.
bool VectorAccesses::may_meet_safely(Node& store, Node& other) {
  if (store.access.location != other.access.location || is_same_place(store, other)) return true;
  if (has_object(store) != has_object(other)) return !(has_object(store) ? store : other).access.is_unsafe;
  if (takes_element(&store) && takes_element(&other) && store.input(1) == other.input(1) &&
      store.access.offset == other.access.offset && store.access.scale == other.access.scale) {
    return true;
  }
  const bool may_be_two_objects = has_object(store) && store.input(0) != other.input(0);
  if (!may_be_two_objects && ((takes_element(&store) && takes_element(&other)) || !are_in_step(store, other)))
    return false;
  rivals_.emplace_back(&store, &other);
  return true;
}

// From the start of its object, or else from address zero.
Node* VectorAccesses::first_offset(Emitter& emit, const Node& access) const {
  Node* start = loop_.initial(*counter_.phi);
  auto at_start = [&](Node* part) {
    return emit.convert(Kind::i64, counter_.index_at(emit, loop_, part, emit.convert(part->kind(), start)));
  };
  Node* offset = emit(Op::shift_left, at_start(access.input(1)), emit.graph.i32(access.access.scale));
  if (!has_object(access)) offset = emit(Op::add, offset, at_start(access.input(0)));
  return emit(Op::add, offset, emit.graph.i64(access.access.offset));
}

Test VectorAccesses::are_apart(Emitter& emit, int lanes, const Node& store, const Node& other) const {
  Graph& graph = emit.graph;
  const Test are_two_objects{Condition::not_equal, store.input(0), other.input(0)};
  if ((takes_element(&store) && takes_element(&other)) || !are_in_step(store, other)) return are_two_objects;
  const int64_t size = int64_t{lanes} * size_of(store.access.type);
  Node* first = first_offset(emit, store);
  Node* distance = emit(Op::subtract, first, first_offset(emit, other));
  // A file that is mapped twice has each byte at two addresses, which are a whole number of pages apart.
  if (store.access.is_unsafe && other.access.is_unsafe) {
    Node* half_page = graph.i64(os::page_size / 2);
    distance = emit(Op::bit_and, emit(Op::add, distance, half_page), graph.i64(os::page_size - 1));
    distance = emit(Op::subtract, distance, half_page);
  }
  distance = emit.select({Condition::equal, distance, graph.i64(0)}, graph.i64(size), distance);
  if (has_object(store)) distance = emit.select(are_two_objects, graph.i64(size), distance);
  return {Condition::above_equal, emit(Op::add, distance, graph.i64(size - 1)), graph.i64((2 * size) - 1)};
}

Node* VectorAccesses::allow(Emitter& emit, int lanes, Node* rounds, Node* count) const {
  auto require = [&](Test test) { count = emit.select(test, count, emit.graph.i32(0)); };
  for (const auto& [store, other] : rivals_) require(are_apart(emit, lanes, *store, *other));
  // The rounds over an array fit an i32 in any case, as each has an index of its own.
  if (std::ranges::all_of(all_, takes_element)) return count;
  require({Condition::less_equal, rounds, emit.graph.i64(INT32_MAX)});
  Node* start = emit.convert(Kind::i64, loop_.initial(*counter_.phi));
  Node* last = counter_.last_passing(emit);
  for (const Node* access : all_) {
    if (!takes_element(access)) counter_.test_widening(emit, loop_, moving_part(*access), start, last, require);
  }
  return count;
}

}  // namespace carafe::compiler
