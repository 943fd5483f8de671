// Unsafe's loads, stores and atomic operations, whose names all read OPERATION, TYPE, ORDER: "getAndAdd" "Long" "".

#include "compiler/builder/intrinsics.h"

namespace carafe::compiler {
namespace {

struct Operation {
  std::string_view prefix;
  Op op;
};

constexpr Operation operations[] = {{"compareAndSet", Op::compare_exchange},
                                    {"weakCompareAndSet", Op::compare_exchange},
                                    {"compareAndExchange", Op::compare_exchange},
                                    {"getAndAdd", Op::fetch_add},
                                    {"getAndSet", Op::exchange},
                                    {"get", Op::load},
                                    {"put", Op::store}};

constexpr std::string_view orders[] = {"Volatile", "Acquire", "Release", "Opaque"};

// With a null base the offset is an address, and null stands for heap_base.
std::pair<Node*, Node*> base_and_index(const IntrinsicCall& call, Node* base, Node* offset) {
  if (base->is_null()) return {offset, call.graph.i32(0)};
  if (base->type.is_non_null || call.facts.name.find("Reference") != std::string_view::npos) return {base, offset};
  Node* rebased = call.emit(Op::subtract, offset, call.emit.add(Op::heap_base, Kind::i64));
  return {base, call.emit.select({Condition::equal, base, call.graph.null()}, rebased, offset)};
}

// Native memory shares the location of byte arrays, since a buffer may be either. Any other array of primitives is
// expected not to be null, which it must be to have a location of its own.
std::pair<Node*, Location> object_and_location(const IntrinsicCall& call, Node* object) {
  if (object->is_null()) return {object, location_of(BasicType::byte)};
  const ClassId bound = object->type.bound;
  if (bound == ClassId::none || call.vm.facts(bound).kind != ClassKind::primitive_array) return {object, Location::any};
  const BasicType element = call.vm.facts(bound).element_type;
  if (size_of(element) == 1) return {object, location_of(BasicType::byte)};
  if (call.parser.has_trapped(Reason::null_check)) return {object, Location::any};
  call.parser.guard({Condition::not_equal, object, call.graph.null()}, Reason::null_check);
  return {call.emit.refine(object, Type::instance(bound, true)), location_of(element)};
}

}  // namespace

UnsafePlace unsafe_place(const IntrinsicCall& call, Node* object, Node* offset) {
  auto [checked, location] = object_and_location(call, object);
  auto [base, index] = base_and_index(call, checked, offset);
  return {.base = base, .index = index, .location = location};
}

Built build_unsafe_access(const IntrinsicCall& call) {
  std::string_view name = call.facts.name;
  const Operation* operation = std::find_if(std::begin(operations), std::end(operations),
                                            [&](const Operation& known) { return name.starts_with(known.prefix); });
  if (operation == std::end(operations)) return std::nullopt;
  Op op = operation->op;
  constexpr size_t first_value = std::string_view("(Ljava/lang/Object;J").size();
  BasicType type = op == Op::load ? call.facts.result_type : basic_type_of(call.facts.descriptor[first_value]);
  bool is_atomic = op != Op::load && op != Op::store;
  if (is_atomic && (size_of(type) < 4 || is_floating(kind_of(type)))) return std::nullopt;
  if (type == BasicType::reference && call[1]->is_null()) return std::nullopt;

  Emitter& emit = call.emit;
  const auto [base, index, location] = unsafe_place(call, call[1], call[2]);
  bool is_ordered =
      std::any_of(std::begin(orders), std::end(orders), [&](auto order) { return name.ends_with(order); });
  // What is loaded as a boolean may be any byte, and a reference may be a referent.
  Access access{.location = location,
                .type = type == BasicType::boolean ? BasicType::byte : type,
                .is_ordered = is_ordered,
                .is_weak = op == Op::load && type == BasicType::reference,
                .is_unsafe = type != BasicType::reference && !base->type.is_non_null};
  auto perform = [&](std::initializer_list<Node*> inputs) {
    Node* node = emit.access(op, op == Op::store ? Type() : Type::stored(access.type), access, inputs);
    node->reason = Reason::intrinsic;
    node->state = access.is_unsafe ? call.parser.state_before() : nullptr;
    return node;
  };
  if (op == Op::load) {
    Node* value = perform({base, index});
    if (is_ordered) emit.add(Op::compiler_fence);
    return type == BasicType::boolean ? emit.compare({Condition::not_equal, value, call.graph.i32(0)}) : value;
  }
  if (op == Op::store) {
    perform({base, index, type == BasicType::boolean ? emit.narrow(type, call[3]) : call[3]});
    if (name.ends_with("Volatile")) emit.add(Op::fence);
    return nullptr;
  }
  if (op != Op::compare_exchange) return perform({base, index, call[3]});
  Node* found = perform({base, index, call[3], call[4]});
  return call.facts.result_type == BasicType::boolean ? emit.compare({Condition::equal, found, call[3]}) : found;
}

}  // namespace carafe::compiler
