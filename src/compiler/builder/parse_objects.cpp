// The instructions for fields, array elements, type tests and allocation.

#include "compiler/builder/parser.h"
#include "object/object.h"

namespace carafe::compiler {
namespace {

constexpr int64_t most_rows_in_line = 8;

Access access_to(const FieldFacts& field) {
  return {.offset = static_cast<int32_t>(field.offset),
          .location = location_of(field.id),
          .type = field.type,
          .is_ordered = field.is_volatile || field.is_referent};
}

// Arrays of bytes and of booleans share their instructions, and so their location.
Access access_to_element(BasicType type) {
  return {.offset = Array::elements_offset,
          .location = location_of(type),
          .type = type,
          .scale = static_cast<uint8_t>(std::countr_zero(static_cast<unsigned>(size_of(type))))};
}

const ClassFacts* array_facts(VmQuery& vm, const Node& array) {
  if (array.type.bound == ClassId::none || !vm.facts(array.type.bound).is_array()) return nullptr;
  return &vm.facts(array.type.bound);
}

}  // namespace

bool Parser::require_initialized(ClassId type) {
  // A static method runs only once its class is initialised, or on the thread that initialises it.
  for (const Parser* scope = this; scope; scope = scope->caller_) {
    if (scope->facts_.is_static() && scope->facts_.holder == type) return true;
  }
  ClassState state = vm.state_of(type);
  if (state == ClassState::initialized) return true;
  if (state != ClassState::initializing && !has_trapped(Reason::uninitialized)) {
    trap(Reason::uninitialized);
    return false;
  }
  auto load = [&](size_t offset, BasicType stored) {
    return emit.load(Type::stored(stored), graph.class_pointer(type),
                     {.offset = static_cast<int32_t>(offset), .type = stored, .is_ordered = true});
  };
  auto require_own_initialization = [&]() -> Node* {
    Node* initializer = load(offsetof(Class, initializing_thread), BasicType::long_);
    guard({Condition::equal, initializer, emit.add(Op::thread, Kind::i64)}, Reason::uninitialized);
    return nullptr;
  };
  Node* initialized = graph.i32(static_cast<int32_t>(ClassState::initialized));
  emit.choose({Condition::not_equal, load(offsetof(Class, state), BasicType::byte), initialized},
              require_own_initialization, [] { return nullptr; });
  // What follows must see what another thread's initializer wrote.
  emit.add(Op::compiler_fence);
  return true;
}

Node* Parser::load_field(Node* object, const FieldFacts& field) {
  if (object->op == Op::object && !object->is_null()) {
    if (std::optional<Constant> value = vm.constant_field(object->object, field.id)) return constant(*value);
  }
  Access access = access_to(field);
  access.is_weak = field.is_referent;
  Type type = field.type == BasicType::reference ? Type::instance(field.bound) : Type::stored(field.type);
  Node* value = emit.load(type, object, access);
  if (field.is_volatile) emit.add(Op::compiler_fence);
  return value;
}

void Parser::access_field(const Instruction& instruction) {
  Bytecode code = instruction.code();
  std::optional<FieldFacts> field = vm.resolve_field(method_, instruction.constant_index(), code);
  if (!field) return trap(Reason::unresolved);
  bool is_static = code == Bytecode::getstatic || code == Bytecode::putstatic;
  if (is_static && !require_initialized(field->holder)) return;

  Node* value = code == Bytecode::putstatic || code == Bytecode::putfield ? pop(kind_of(field->type)) : nullptr;
  Node* object = is_static ? graph.object(vm.mirror_of(field->holder)) : null_checked(pop(Kind::ref));
  if (!value) return push(load_field(object, *field));
  if (field->type == BasicType::boolean) value = emit.narrow(field->type, value);
  emit.access(Op::store, {}, access_to(*field), {object, graph.i32(0), value});
  if (field->is_volatile) emit.add(Op::fence);
}

// Gives the array, as one that is not null.
Node* Parser::check_index(Node* array, Node* index) {
  array = null_checked(array);
  Node* length = emit.array_length(array);
  check({Condition::below, index, length}, Reason::bounds_check, {index, length});
  return array;
}

void Parser::load_element(BasicType type) {
  Node* index = pop(Kind::i32);
  Node* array = check_index(pop(Kind::ref), index);
  if (emit.is_reachable() && array->op == Op::object && index->is_number()) {
    if (auto value = vm.constant_element(array->object, static_cast<int32_t>(index->bits)))
      return push(constant(*value));
  }
  Type loaded = Type::stored(type);
  if (const ClassFacts* facts = array_facts(vm, *array)) {
    loaded = type == BasicType::reference ? Type::instance(facts->element) : Type::stored(facts->element_type);
  }
  push(emit.access(Op::load, loaded, access_to_element(type), {array, index}));
}

void Parser::store_element(BasicType type) {
  Node* value = pop(kind_of(type));
  Node* index = pop(Kind::i32);
  Node* array = check_index(pop(Kind::ref), index);
  if (type == BasicType::reference) check_store(array, value);
  if (type == BasicType::byte && !value->type.is_within(Type::stored(BasicType::boolean))) {
    Node* booleans = graph.class_pointer(vm.primitive_array_class(BasicType::boolean));
    Node* is_boolean = emit.compare({Condition::exact, array, booleans});
    Node* mask = emit(Op::bit_or, emit(Op::add, is_boolean, graph.i32(-1)), graph.i32(1));
    value = emit(Op::bit_and, value, mask);
  }
  emit.access(Op::store, {}, access_to_element(type), {array, index, value});
}

void Parser::check_store(Node* array, Node* value) {
  if (value->is_null()) return;
  const ClassFacts* facts = array_facts(vm, *array);
  Node* element = nullptr;
  if (facts && (array->type.is_exact || facts->is_leaf)) {
    element = graph.class_pointer(facts->element);
  } else if (facts && !has_trapped(Reason::speculation)) {
    // Most arrays are just what they are declared to be.
    guard({Condition::exact, array, graph.class_pointer(array->type.bound)}, Reason::speculation);
    element = graph.class_pointer(facts->element);
  } else {
    element =
        emit.load(Kind::i64, emit.add(Op::class_of, Kind::i64, {array}),
                  {.offset = offsetof(Class, element), .location = Location::immutable, .type = BasicType::long_});
  }
  check({Condition::castable, value, element}, Reason::store_check, {value});
}

Node* Parser::cast(Node* value, ClassId bound) {
  Type type = value->type;
  if (bound == ClassId::none || (type.bound != ClassId::none && vm.is_subtype(type.bound, bound))) return value;
  return emit.refine(value, Type::instance(bound, type.is_non_null));
}

void Parser::test_type(const Instruction& instruction) {
  bool is_cast = instruction.code() == Bytecode::checkcast;
  Node* value = pop(Kind::ref);
  ClassId type = vm.resolve_class(method_, instruction.constant_index());
  if (type == ClassId::none) {
    // Testing null resolves nothing, so this may be all that ever happens here.
    guard({Condition::equal, value, graph.null()}, Reason::unresolved);
    return push(is_cast ? graph.null() : graph.i32(0));
  }
  value = speculate_on_class(value, type);
  Node* wanted = graph.class_pointer(type);
  if (!is_cast) return push(emit.compare({Condition::instance, value, wanted}));
  check({Condition::castable, value, wanted}, Reason::class_check, {value, wanted});
  push(cast(value, type));
}

Node* Parser::allocate(ClassId type, Node* length) {
  Node* node = graph.make(length ? Op::new_array : Op::new_instance, Type::instance(type, true, true),
                          Arguments(&length, length ? 1 : 0));
  node->class_id = type;
  return add_safepoint(node, state_before());
}

void Parser::new_instance(const Instruction& instruction) {
  ClassId type = vm.resolve_class(method_, instruction.constant_index());
  if (type == ClassId::none) return trap(Reason::unresolved);
  const ClassFacts& facts = vm.facts(type);
  if ((facts.access & (acc_abstract | acc_interface)) != 0 || facts.is_array() || facts.kind == ClassKind::mirror) {
    return trap(Reason::unresolved);
  }
  if (!require_initialized(type)) return;
  push(allocate(type));
}

void Parser::new_array(ClassId type) {
  if (type == ClassId::none) return trap(Reason::unresolved);
  Node* length = pop(Kind::i32);
  if (has_trapped(Reason::negative_size)) {
    return push(
        call_runtime(Function::new_array, Type::instance(type, true, true), {graph.class_pointer(type), length}));
  }
  guard({Condition::greater_equal, length, graph.i32(0)}, Reason::negative_size);
  push(allocate(type, length));
}

void Parser::new_small_matrix(ClassId type) {
  Node* columns = pop(Kind::i32);
  Node* rows = pop(Kind::i32);
  guard({Condition::greater_equal, columns, graph.i32(0)}, Reason::negative_size);
  Node* matrix = allocate(type, rows);
  for (int32_t row = 0; row < rows->bits; row++) {
    emit.access(Op::store, {}, access_to_element(BasicType::reference),
                {matrix, graph.i32(row), allocate(vm.facts(type).element, columns)});
  }
  push(matrix);
}

void Parser::new_multi_array(const Instruction& instruction) {
  ClassId type = vm.resolve_class(method_, instruction.constant_index());
  if (type == ClassId::none) return trap(Reason::unresolved);
  if (const Node* rows = frame_.slots[frame_.top - instruction.dimensions()];
      instruction.dimensions() == 2 && has_profile() && rows && rows->is_number() && rows->bits >= 0 &&
      rows->bits <= most_rows_in_line && !has_trapped(Reason::negative_size)) {
    return new_small_matrix(type);
  }
  Node* lengths = allocate(vm.primitive_array_class(BasicType::int_), graph.i32(instruction.dimensions()));
  for (int dimension = instruction.dimensions(); dimension-- > 0;) {
    emit.access(Op::store, {}, access_to_element(BasicType::int_), {lengths, graph.i32(dimension), pop(Kind::i32)});
  }
  push(call_runtime(Function::new_multi_array, Type::instance(type, true, true), {graph.class_pointer(type), lengths}));
}

}  // namespace carafe::compiler
