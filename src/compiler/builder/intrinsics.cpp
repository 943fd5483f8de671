#include "compiler/builder/intrinsics.h"

#include "compiler/back_end.h"
#include "object/object.h"
#include "object/thread_context.h"

namespace carafe::compiler {
namespace {

using Call = const IntrinsicCall&;

constexpr float nearly_always = 0.999F;

Type result_type(Call call) { return Type::stored(call.facts.result_type); }

// The operation on all the arguments.
template <Op op>
Built operation(Call call) {
  bool is_optional =
      (op >= Op::leading_zeros && op <= Op::bit_count) || (op >= Op::multiply_add && op <= Op::round_even);
  if (is_optional && !can_generate(op)) return std::nullopt;
  return call.emit.add(call.graph.make(op, result_type(call), call.arguments));
}

template <Op op>
Built effect_only(Call call) {
  call.emit.add(call.graph.make(op, {}, op == Op::keep_alive ? call.arguments : Arguments()));
  return nullptr;
}

// As one node, a box can be left out where it is only unboxed.
Built box(Call call) {
  if (!call.graph.is_optimizing) return std::nullopt;
  ClassId type = call.facts.holder;
  bool is_int = call[0]->kind() == Kind::i32;
  ClassId holder = call.vm.bootstrap_class(is_int ? "java/lang/Integer$IntegerCache" : "java/lang/Long$LongCache");
  if (holder == ClassId::none || call.vm.state_of(holder) != ClassState::initialized) return std::nullopt;
  std::optional<Constant> cache =
      call.vm.constant_field(call.vm.mirror_of(holder), call.vm.declared_field(holder, "cache").id);
  if (!cache) return std::nullopt;
  Node* offset = call.graph.i32(static_cast<int32_t>(call.vm.declared_field(type, "value").offset));
  Node* node = call.graph.make(Op::box, Type::instance(type, true, true),
                               {call[0], call.graph.object(static_cast<ObjectId>(cache->bits)), offset});
  node->class_id = type;
  node->state = call.parser.state_before();
  node->deoptimizes_on_throw = true;
  return call.emit.add(node);
}

Built first_argument(Call call) { return call[0]; }

template <Function function>
Built leaf(Call call) {
  return call.emit.call_leaf(function, result_type(call), call.arguments);
}

// Of the source or the target of a copy, if either is known to be an array of primitives.
ClassId primitive_array_among(Call call) {
  for (const Node* array : {call[0], call[2]}) {
    const ClassId bound = array->type.bound;
    if (bound != ClassId::none && call.vm.facts(bound).kind == ClassKind::primitive_array) return bound;
  }
  return ClassId::none;
}

// The fastest needs what copy_few needs.
Function copier_of_primitives() {
  return can_generate(Op::copy_few) ? Function::copy_primitives : Function::copy_primitives_plainly;
}

void copy_primitives(Call call, ClassId type) {
  Emitter& emit = call.emit;
  Node* length = call[4];
  call.require(
      {Condition::greater_equal, emit(Op::bit_or, emit(Op::bit_or, call[1], call[3]), length), call.graph.i32(0)});
  for (const size_t side : {0, 2}) {
    Node* array = call.non_null(call[side]);
    call.require({Condition::exact, array, call.graph.class_pointer(type)});
    call.require({Condition::less_equal, length, emit(Op::subtract, emit.array_length(array), call[side + 1])});
  }
  const ClassFacts& facts = call.vm.facts(type);
  auto copy_few = [&] {
    Node* node = call.graph.make(Op::copy_few, {}, call.arguments);
    node->narrowed = facts.element_type == BasicType::boolean ? BasicType::byte : facts.element_type;
    emit.add(node);
  };
  auto copy_many = [&] {
    emit.call_leaf(copier_of_primitives(), {},
                   {call[0], call[1], call[2], call[3], length, call.graph.i32(facts.element_shift)});
  };
  if (!can_generate(Op::copy_few)) return copy_many();
  call.parser.take_shortcut({Condition::less_equal, length, call.graph.i32(few_bytes >> facts.element_shift)}, copy_few,
                            copy_many);
}

Built copy_array(Call call) {
  const ClassId type = call.parser.has_profile() ? primitive_array_among(call) : ClassId::none;
  if (type != ClassId::none) {
    copy_primitives(call, type);
    return nullptr;
  }
  Node* result = call.emit.call_leaf(Function::copy_array, Kind::i64, call.arguments);
  call.require({Condition::not_equal, result, call.graph.i64(declined)});
  return nullptr;
}

Leaf leaf_of(VmQuery& vm, const MethodFacts& method) {
  return find_leaf(vm.facts(method.holder).name, method.name, method.descriptor);
}

// Where the leaf has declined before, the code calls the method itself in that case, and otherwise it traps. A leaf
// that allocates is sure to decline one day.
Built library_leaf(Call call) {
  auto function = static_cast<Function>(leaf_of(call.vm, call.facts));
  BasicType type = call.facts.result_type;
  if (is_function_of_doubles(call.facts.descriptor)) return call.emit.call_leaf(function, Kind::f64, call.arguments);
  bool gives_array = type == BasicType::reference;
  Type raw_type = Kind::i64;
  if (gives_array) {
    raw_type = Type::instance(call.vm.primitive_array_class(basic_type_of(call.facts.descriptor.back())), false, true);
  }
  Node* raw = call.emit.call_leaf(function, raw_type, call.arguments);
  Test is_done{Condition::not_equal, raw, gives_array ? call.graph.null() : call.graph.i64(declined)};
  auto result = [&]() -> Node* {
    if (gives_array) return raw;
    if (type == BasicType::float_ || type == BasicType::double_) {
      return call.emit.add(Op::reinterpret, result_type(call),
                           {type == BasicType::float_ ? call.emit.convert(Kind::i32, raw) : raw});
    }
    return type == BasicType::void_ ? nullptr : call.emit.add(Op::convert, result_type(call), {raw});
  };
  if (gives_array || call.facts.name == "<init>" || call.parser.has_trapped(Reason::intrinsic)) {
    return call.emit.choose(is_done, result, [&] {
      return call.parser.call_java(Op::call_direct, {.method = call.method}, call.arguments);
    });
  }
  call.require(is_done);
  return result();
}

// Most strings that are compared differ in length, or fit in a word. An array's first word may be read whole unless the
// array is empty, but the bytes after its elements may hold a hash.
Built equal_latin1(Call call) {
  if (!call.graph.is_optimizing || call.parser.has_trapped(Reason::intrinsic)) return library_leaf(call);
  Emitter& emit = call.emit;
  Graph& graph = call.graph;
  Node* const arrays[] = {call.non_null(call[0]), call.non_null(call[1])};
  Node* length = emit.array_length(arrays[0]);
  auto compare_words = [&] {
    const Access first_word{
        .offset = Array::elements_offset, .location = location_of(BasicType::byte), .type = BasicType::long_};
    Node* first = emit.load(Kind::i64, arrays[0], first_word);
    Node* difference = emit(Op::bit_xor, first, emit.load(Kind::i64, arrays[1], first_word));
    Node* bits_beyond = emit(Op::negate, emit(Op::shift_left, length, graph.i32(3)));
    return emit.compare({Condition::equal, emit(Op::shift_left, difference, bits_beyond), graph.i64(0)});
  };
  auto compare_elements = [&] {
    const Test fits_word{Condition::below, emit(Op::add, length, graph.i32(-1)), graph.i32(sizeof(int64_t))};
    return emit.choose(fits_word, compare_words, [&] { return library_leaf(call).value_or(nullptr); });
  };
  return emit.choose({Condition::equal, length, emit.array_length(arrays[1])}, compare_elements,
                     [&] { return graph.i32(0); });
}

template <Function function>
Built own_native(Call call) {
  if (!call.vm.bind_native(call.method, function)) return std::nullopt;
  Node* unused = call.graph.i64(0);
  if (call.arguments.size() == 1) return call.emit.call_leaf(function, Kind::f64, {unused, unused, call[0]});
  return call.emit.call_leaf(function, Kind::f64, {unused, unused, call[0], call[1]});
}

template <Condition first_wins>
Built extreme(Call call) {
  return call.emit.select({first_wins, call[0], call[1]}, call[0], call[1]);
}

Built integer_absolute(Call call) {
  Node* zero = call.graph.number(call[0]->kind(), 0);
  return call.emit.select({Condition::less, call[0], zero}, call.emit(Op::negate, call[0]), call[0]);
}

// Adding a half first would round twice. The difference from the floor is exact wherever it is near a half.
Built round_half_up(Call call) {
  if (!can_generate(Op::round_down)) return std::nullopt;
  Emitter& emit = call.emit;
  const Kind kind = kind_of(call.facts.result_type);
  Node* floor = emit(Op::round_down, call[0]);
  Node* half = emit.convert(call[0]->kind(), call.graph.number(Kind::f64, std::bit_cast<int64_t>(0.5)));
  Node* goes_up = emit.compare({Condition::greater_equal, emit(Op::subtract, call[0], floor), half});
  return emit(Op::add, emit.convert(kind, floor), emit.convert(kind, goes_up));
}

// By a constant, the test for overflow is one of the other factor's range, which can leave a loop.
Built multiply_exact(Call call) {
  const size_t side = call[1]->is_number() ? 1 : 0;
  const int64_t factor = call[side]->is_number() ? call[side]->bits : 0;
  if (factor <= 0) return std::nullopt;
  call.require({Condition::less_equal, call[1 - side], call.graph.i64(INT64_MAX / factor)});
  call.require({Condition::greater_equal, call[1 - side], call.graph.i64(INT64_MIN / factor)});
  return call.emit(Op::multiply, call[0], call[1]);
}

Built rotate_right(Call call) { return call.emit(Op::rotate_left, call[0], call.emit(Op::negate, call[1])); }

Built reverse_two_bytes(Call call) {
  Op shift = call.facts.result_type == BasicType::short_ ? Op::shift_right : Op::shift_right_unsigned;
  return call.emit(shift, call.emit(Op::reverse_bytes, call[0]), call.graph.i32(16));
}

Built check_index(Call call) {
  call.require({Condition::greater_equal, call[1], call.graph.number(call[1]->kind(), 0)});
  call.require({Condition::below, call[0], call[1]});
  return call[0];
}

// StringUTF16's callers have checked the index.
Built access_char(Call call) {
  Access access{
      .offset = Array::elements_offset, .location = location_of(BasicType::byte), .type = BasicType::char_, .scale = 1};
  if (call.arguments.size() == 2) return call.emit.access(Op::load, result_type(call), access, {call[0], call[1]});
  call.emit.access(Op::store, {}, access, {call[0], call[1], call[2]});
  return nullptr;
}

Node* load_immutable(Call call, Node* base, size_t offset, BasicType type) {
  return call.emit.load(Type::stored(type), base,
                        {.offset = static_cast<int32_t>(offset), .location = Location::immutable, .type = type});
}

Node* mirror_of(Call call, Node* class_pointer) {
  return call.emit.load(Type::instance(call.vm.bootstrap_class("java/lang/Class"), true, true), class_pointer,
                        {.offset = offsetof(Class, mirror),
                         .location = Location::class_mirror,
                         .type = BasicType::reference,
                         .is_root = true});
}

Node* mirrored_by(Call call, Node* mirror) {
  mirror = unrefined(mirror);
  if (mirror->op == Op::object && !mirror->is_null())
    return call.graph.class_pointer(call.vm.mirrored_class(mirror->object));
  if (mirror->op == Op::load && mirror->access.location == Location::class_mirror) return mirror->input(0);
  return load_immutable(call, mirror, offsetof(MirrorHeader, mirrored), BasicType::long_);
}

Node* kind_of_class(Call call, Node* type) {
  if (type->op == Op::class_pointer) return call.graph.i32(static_cast<int32_t>(call.vm.facts(type->class_id).kind));
  return load_immutable(call, type, offsetof(Class, kind), BasicType::byte);
}

Node* class_of(Call call, Node* object) { return call.emit.add(Op::class_of, Kind::i64, {object}); }

Built get_class(Call call) { return mirror_of(call, class_of(call, call[0])); }

template <Condition condition, ClassKind kind>
Built test_class_kind(Call call) {
  Node* actual = kind_of_class(call, mirrored_by(call, call[0]));
  return call.emit.compare({condition, actual, call.graph.i32(static_cast<int32_t>(kind))});
}

Built is_interface(Call call) {
  Node* type = mirrored_by(call, call[0]);
  Node* access = type->op == Op::class_pointer ? call.graph.i32(call.vm.facts(type->class_id).access)
                                               : load_immutable(call, type, offsetof(Class, access), BasicType::char_);
  return call.emit.compare(
      {Condition::not_equal, call.emit(Op::bit_and, access, call.graph.i32(acc_interface)), call.graph.i32(0)});
}

Built superclass(Call call) {
  Node* super = load_immutable(call, mirrored_by(call, call[0]), offsetof(Class, super), BasicType::long_);
  Node* none = call.graph.i64(0);
  super = call.emit.select({Condition::equal, is_interface(call).value_or(nullptr), call.graph.i32(0)}, super, none);
  return call.emit.choose(
      {Condition::not_equal, super, none}, [&] { return mirror_of(call, super); }, [&] { return call.graph.null(); });
}

// The native method works them out when it is first asked.
Built modifiers(Call call) {
  Node* known = call.emit.load(Type::stored(BasicType::char_), mirrored_by(call, call[0]),
                               {.offset = offsetof(Class, source_modifiers), .type = BasicType::char_});
  return call.emit.choose(
      {Condition::not_equal, known, call.graph.i32(0)},
      [&] { return call.emit(Op::bit_and, known, call.graph.i32(~acc_super)); },
      [&] { return call.parser.call_java(Op::call_direct, {.method = call.method}, call.arguments); }, nearly_always);
}

Built is_instance(Call call) { return call.emit.compare({Condition::instance, call[1], mirrored_by(call, call[0])}); }

Built is_assignable_from(Call call) {
  Node* other = mirrored_by(call, call.non_null(call[1]));
  return call.emit.compare({Condition::subtype, other, mirrored_by(call, call[0])});
}

Built cast(Call call) {
  Node* type = mirrored_by(call, call[0]);
  call.require({Condition::castable, call[1], type});
  return type->op == Op::class_pointer ? call.parser.cast(call[1], type->class_id) : call[1];
}

Built reflected_length(Call call) {
  Node* array = call.non_null(call[0]);
  Node* first_array_kind = call.graph.i32(static_cast<int32_t>(ClassKind::primitive_array));
  call.require({Condition::greater_equal, kind_of_class(call, class_of(call, array)), first_array_kind});
  return call.emit.array_length(array);
}

Built reflected_array(Call call) {
  Node* element = mirrored_by(call, call.non_null(call[0]));
  call.require({Condition::greater_equal, call[1], call.graph.i32(0)});
  ClassId type = element->op == Op::class_pointer ? call.vm.array_class_of(element->class_id) : ClassId::none;
  if (type != ClassId::none) return call.parser.allocate(type, call[1]);
  return call.parser.call_runtime(Function::new_array_of, Type::instance(ClassId::none, true), {element, call[1]});
}

Built clone(Call call) {
  Type type = call[0]->type;
  if (type.bound == ClassId::none) return std::nullopt;
  const ClassFacts& facts = call.vm.facts(type.bound);
  if (!facts.is_array() && (!facts.is_cloneable || facts.kind != ClassKind::instance)) return std::nullopt;
  if (!facts.is_array() || !(type.is_exact || facts.is_leaf))
    return call.parser.call_runtime(Function::clone, type, {call[0]});
  Node* length = call.emit.array_length(call[0]);
  Node* copy = call.parser.allocate(type.bound, length);
  if (facts.kind == ClassKind::primitive_array && call.parser.has_profile()) {
    Node* zero = call.graph.i32(0);
    call.emit.call_leaf(copier_of_primitives(), {},
                        {call[0], zero, copy, zero, length, call.graph.i32(facts.element_shift)});
  } else {
    call.emit.call_leaf(Function::copy_elements, {}, {call[0], copy});
  }
  return copy;
}

// Method handles allocate through this, once they have initialised the class.
Built allocate_instance(Call call) {
  if (call[1]->op != Op::object || call[1]->is_null()) return std::nullopt;
  ClassId type = call.vm.mirrored_class(call[1]->object);
  const ClassFacts& facts = call.vm.facts(type);
  bool is_plain = facts.kind == ClassKind::instance && (facts.access & (acc_abstract | acc_interface)) == 0;
  if (!is_plain || call.vm.state_of(type) != ClassState::initialized) return std::nullopt;
  return call.parser.allocate(type);
}

// Mounting a virtual thread changes these, which takes a call. No array has this location.
template <int32_t offset>
Built thread_root(Call call) {
  bool is_thread = offset != offsetof(ThreadContext, scoped_value_cache);
  ClassId bound = is_thread ? call.facts.holder : call.vm.declared_bound(call.method, result_of(call.facts.descriptor));
  return call.emit.load(
      Type::instance(bound, is_thread), call.emit.add(Op::thread, Kind::i64),
      {.offset = offset, .location = location_of(BasicType::void_), .type = BasicType::reference, .is_root = true});
}

Built nothing(Call) { return nullptr; }

Built refers_to(Call call) {
  FieldFacts field = call.vm.declared_field(call.vm.bootstrap_class("java/lang/ref/Reference"), "referent");
  Node* referent = call.emit.load(
      Kind::ref, call[0], {.offset = static_cast<int32_t>(field.offset), .type = field.type, .is_ordered = true});
  return call.emit.compare({Condition::equal, referent, call[1]});
}

// The frames of reflection and of method handles are never a caller.
Built caller_class(Call call) {
  const MethodFacts* caller = call.parser.caller();
  if (!caller || !call.parser.method().has_hint(hint_caller_sensitive) || caller->has_hint(hint_compiled_lambda_form)) {
    return std::nullopt;
  }
  std::string_view name = call.vm.facts(caller->holder).name;
  if (name == "java/lang/reflect/Method" || name.starts_with("jdk/internal/reflect/")) return std::nullopt;
  return call.graph.object(call.vm.mirror_of(caller->holder));
}

Built is_compile_constant(Call call) { return call.graph.i32(call[0]->is_constant() ? 1 : 0); }

// clang-format off
constexpr Intrinsic intrinsics[] = {
    {"java/lang/Object", "getClass", "", get_class},
    {"java/lang/Object", "hashCode", "", leaf<Function::identity_hash>},
    {"java/lang/Object", "clone", "", clone},
    {"java/lang/System", "identityHashCode", "", leaf<Function::identity_hash>},
    {"java/lang/System", "arraycopy", "", copy_array},
    {"java/lang/System", "nanoTime", "", leaf<Function::nano_time>},
    {"java/lang/System", "currentTimeMillis", "", leaf<Function::current_time_millis>},
    {"java/lang/Thread", "currentThread", "", thread_root<offsetof(ThreadContext, thread_object)>},
    {"java/lang/Thread", "currentCarrierThread", "", thread_root<offsetof(ThreadContext, carrier_object)>},
    {"java/lang/Thread", "scopedValueCache", "", thread_root<offsetof(ThreadContext, scoped_value_cache)>},
    {"java/lang/VirtualThread", "notifyJvmtiMount", "", nothing},
    {"java/lang/VirtualThread", "notifyJvmtiUnmount", "", nothing},
    {"java/lang/VirtualThread", "notifyJvmtiDisableSuspend", "", nothing},
    {"java/lang/Thread", "onSpinWait", "", effect_only<Op::spin_hint>},

    {"java/lang/Class", "isInstance", "", is_instance},
    {"java/lang/Class", "isAssignableFrom", "", is_assignable_from},
    {"java/lang/Class", "cast", "", cast},
    {"java/lang/Class", "isArray", "", test_class_kind<Condition::greater_equal, ClassKind::primitive_array>},
    {"java/lang/Class", "isPrimitive", "", test_class_kind<Condition::equal, ClassKind::primitive>},
    {"java/lang/Class", "isInterface", "", is_interface},
    {"java/lang/Class", "getSuperclass", "", superclass},
    {"java/lang/Class", "getModifiers", "", modifiers},
    {"java/lang/reflect/Array", "getLength", "", reflected_length},
    {"java/lang/reflect/Array", "newArray", "", reflected_array},
    {"jdk/internal/reflect/Reflection", "getCallerClass", "", caller_class},
    {"java/lang/ref/Reference", "refersTo0", "", refers_to},
    {"java/lang/ref/PhantomReference", "refersTo0", "", refers_to},
    {"java/lang/ref/Reference", "reachabilityFence", "", effect_only<Op::keep_alive>},
    {"java/lang/invoke/MethodHandleImpl", "isCompileConstant", "", is_compile_constant},
    {"java/lang/invoke/MethodHandleImpl", "profileBoolean", "", first_argument},

    {"java/lang/Math", "min", "(II", extreme<Condition::less_equal>},
    {"java/lang/Math", "min", "(JJ", extreme<Condition::less_equal>},
    {"java/lang/Math", "max", "(II", extreme<Condition::greater_equal>},
    {"java/lang/Math", "max", "(JJ", extreme<Condition::greater_equal>},
    {"java/lang/Math", "min", "", operation<Op::minimum>},
    {"java/lang/Math", "max", "", operation<Op::maximum>},
    {"java/lang/Math", "abs", "(I", integer_absolute},
    {"java/lang/Math", "abs", "(J", integer_absolute},
    {"java/lang/Math", "abs", "", operation<Op::absolute>},
    {"java/lang/Math", "sqrt", "", operation<Op::square_root>},
    {"java/lang/Math", "fma", "", operation<Op::multiply_add>},
    {"java/lang/Math", "floor", "", operation<Op::round_down>},
    {"java/lang/Math", "ceil", "", operation<Op::round_up>},
    {"java/lang/Math", "round", "", round_half_up},
    {"java/lang/Math", "rint", "", operation<Op::round_even>},
    {"java/lang/Math", "multiplyHigh", "", operation<Op::multiply_high>},
    {"java/lang/Math", "multiplyExact", "(JJ", multiply_exact},
    {"java/lang/StrictMath", "sqrt", "", operation<Op::square_root>},
    {"java/lang/StrictMath", "sin", "", own_native<Function::sin>},
    {"java/lang/StrictMath", "cos", "", own_native<Function::cos>},
    {"java/lang/StrictMath", "tan", "", own_native<Function::tan>},
    {"java/lang/StrictMath", "asin", "", own_native<Function::asin>},
    {"java/lang/StrictMath", "acos", "", own_native<Function::acos>},
    {"java/lang/StrictMath", "atan", "", own_native<Function::atan>},
    {"java/lang/StrictMath", "atan2", "", own_native<Function::atan2>},
    {"java/lang/StrictMath", "log", "", own_native<Function::log>},
    {"java/lang/StrictMath", "log10", "", own_native<Function::log10>},
    {"java/lang/StrictMath", "log1p", "", own_native<Function::log1p>},
    {"java/lang/StrictMath", "expm1", "", own_native<Function::expm1>},
    {"java/lang/StrictMath", "sinh", "", own_native<Function::sinh>},
    {"java/lang/StrictMath", "cosh", "", own_native<Function::cosh>},
    {"java/lang/StrictMath", "tanh", "", own_native<Function::tanh>},

    {"java/lang/Integer", "numberOfLeadingZeros", "", operation<Op::leading_zeros>},
    {"java/lang/Integer", "numberOfTrailingZeros", "", operation<Op::trailing_zeros>},
    {"java/lang/Integer", "bitCount", "", operation<Op::bit_count>},
    {"java/lang/Integer", "reverseBytes", "", operation<Op::reverse_bytes>},
    {"java/lang/Integer", "rotateLeft", "", operation<Op::rotate_left>},
    {"java/lang/Integer", "rotateRight", "", rotate_right},
    {"java/lang/Long", "numberOfLeadingZeros", "", operation<Op::leading_zeros>},
    {"java/lang/Long", "numberOfTrailingZeros", "", operation<Op::trailing_zeros>},
    {"java/lang/Long", "bitCount", "", operation<Op::bit_count>},
    {"java/lang/Long", "reverseBytes", "", operation<Op::reverse_bytes>},
    {"java/lang/Long", "rotateLeft", "", operation<Op::rotate_left>},
    {"java/lang/Long", "rotateRight", "", rotate_right},
    {"java/lang/Short", "reverseBytes", "", reverse_two_bytes},
    {"java/lang/Character", "reverseBytes", "", reverse_two_bytes},
    {"java/lang/Float", "floatToRawIntBits", "", operation<Op::reinterpret>},
    {"java/lang/Float", "intBitsToFloat", "", operation<Op::reinterpret>},
    {"java/lang/Double", "doubleToRawLongBits", "", operation<Op::reinterpret>},
    {"java/lang/Double", "longBitsToDouble", "", operation<Op::reinterpret>},

    {"java/lang/StringLatin1", "equals", "", equal_latin1, true},
    {"java/lang/StringUTF16", "getChar", "", access_char},
    {"java/lang/StringUTF16", "putChar", "", access_char},
    {"java/lang/Integer", "valueOf", "(I)", box},
    {"java/lang/Long", "valueOf", "(J)", box},
    {"jdk/internal/util/Preconditions", "checkIndex", "", check_index},

    {"jdk/internal/misc/Unsafe", "allocateInstance", "", allocate_instance},
    {"jdk/internal/misc/Unsafe", "fullFence", "", effect_only<Op::fence>},
    {"jdk/internal/misc/Unsafe", "loadFence", "", effect_only<Op::compiler_fence>},
    {"jdk/internal/misc/Unsafe", "storeFence", "", effect_only<Op::compiler_fence>},
    {"jdk/internal/vm/vector/VectorSupport", "maybeRebox", "", first_argument},
};
// clang-format on

constexpr Intrinsic unsafe_access{"jdk/internal/misc/Unsafe", "", "(Ljava/lang/Object;J", build_unsafe_access};
constexpr Intrinsic vector_operation{"jdk/internal/vm/vector/VectorSupport", "", "", build_vector_operation};
constexpr Intrinsic any_leaf{.build = library_leaf, .outlasts_traps = true};

}  // namespace

Node* IntrinsicCall::non_null(Node* value) const {
  require({Condition::not_equal, value, graph.null()});
  return emit.refine(value, Type::instance(value->type.bound, true, value->type.is_exact));
}

const Intrinsic* find_intrinsic(VmQuery& vm, const MethodFacts& method) {
  const ClassFacts& holder = vm.facts(method.holder);
  // No intrinsic is an instance method with bytecode that the JDK has not marked, unless it is a constructor.
  bool is_marked = method.has_hint(hint_intrinsic_candidate);
  if (!holder.is_bootstrap || (!is_marked && !method.is_static() && method.name != "<init>")) return nullptr;
  auto matches = [&](const Intrinsic& row) {
    return row.holder == holder.name && method.descriptor.starts_with(row.descriptor);
  };
  for (const Intrinsic& row : intrinsics) {
    if (row.name == method.name && matches(row)) return &row;
  }
  if (leaf_of(vm, method) != Leaf::none) return &any_leaf;
  if (is_marked && matches(vector_operation)) return &vector_operation;
  return is_marked && matches(unsafe_access) ? &unsafe_access : nullptr;
}

}  // namespace carafe::compiler
