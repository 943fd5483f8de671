#include "execution/jit/runtime_query.h"

#include "base/flags.h"
#include "execution/jit/code_memory.h"
#include "execution/jit/constancy.h"
#include "execution/jit/directives.h"
#include "execution/jit/functions.h"
#include "execution/method_state.h"
#include "heap/barrier.h"
#include "runtime/boxing.h"
#include "runtime/class_loading.h"
#include "runtime/field_access.h"
#include "runtime/lifetime.h"
#include "runtime/resolution.h"
#include "runtime/safepoint.h"

namespace carafe::jit {
namespace {

using compiler::CallFacts;
using compiler::Constant;
using compiler::FieldFacts;
using compiler::Kind;

// A method whose code has been invalidated this often by new targets calls through its mutable call sites.
constexpr uint32_t max_call_site_changes = 4;

// Guarded by records_mutex(), and changed only by running threads.
auto& active_queries = *new std::vector<RuntimeQuery*>;

class Running {
 public:
  explicit Running(Thread& thread) {
    if (thread.state.load(std::memory_order_relaxed) == ThreadState::safe) region_.emplace(thread);
  }

 private:
  std::optional<RunningRegion> region_;
};

int dimensions_of(std::string_view descriptor) { return static_cast<int>(descriptor.find_first_not_of('[')); }

}  // namespace

RuntimeQuery::RuntimeQuery(Thread& thread, Entry& entry, Purpose purpose, size_t expected_ids)
    : thread_(thread), entry_(entry), has_facts_(purpose == Purpose::compiling) {
  ids_.reserve(expected_ids);
  try_to_keep_loaded(*entry.record.method.holder);
  std::scoped_lock lock(records_mutex());
  expects_exceptions_ = entry.record.has_trapped(whole_method, compiler::Reason::exception);
  trusts_call_sites_ = entry.record.call_site_changes < max_call_site_changes;
  active_queries.push_back(this);
}

RuntimeQuery::~RuntimeQuery() {
  std::scoped_lock lock(records_mutex());
  std::erase(active_queries, this);
}

void RuntimeQuery::visit_all_roots(RootVisitor& visitor) {
  for (RuntimeQuery* query : active_queries) {
    for (KnownObject& known : query->known_objects_) visitor(known.object);
  }
}

bool RuntimeQuery::are_assumptions_true() {
  auto is_unique = [](const UniqueTarget& row) { return find_unique_target(*row.method, *row.bound) == row.target; };
  auto is_current = [&](KnownTarget row) {
    return get(row.site).object.as<CallSite>()->target() == get(row.target).object;
  };
  return std::ranges::all_of(unique_targets_, is_unique) && std::ranges::all_of(call_site_targets_, is_current);
}

InstalledCode* RuntimeQuery::install(const CodeView& code) {
  InstalledCode* installed = InstalledCode::install(code, *this, &entry_, known_classes_);
  if (!installed) return nullptr;
  for (const UniqueTarget& assumption : unique_targets_) depend_on(assumption, *installed);
  for (KnownTarget row : call_site_targets_) depend_on(get(row.site).object.as<CallSite>(), *installed);
  return installed;
}

const void* RuntimeQuery::function_of(uint32_t subject) { return address_of(static_cast<compiler::Function>(subject)); }

ClassId RuntimeQuery::id_of(Class* type) {
  if (!type) return ClassId::none;
  if (auto found = ids_.find(type); found != ids_.end()) return ClassId{found->second};
  if (has_facts_) add_facts(*type);
  known_classes_.push_back(type);
  return ClassId{ids_[type] = known_classes_.size()};
}

void RuntimeQuery::add_facts(Class& type) {
  const ClassId element = type.is_array() ? id_of(type.element) : ClassId::none;
  const Class& innermost = type.innermost_element();
  classes_.push_back(arena_.make<compiler::ClassFacts>(
      compiler::ClassFacts{.name = type.name,
                           .kind = type.kind,
                           .access = type.access,
                           .display_slot = type.display_slot,
                           .element_shift = type.element_shift,
                           .element_type = type.element_type,
                           .element = element,
                           .instance_size = align_up(type.data_size, object_alignment),
                           .is_leaf = innermost.is_primitive() || innermost.is_final(),
                           .has_finalizer = type.has_finalizer,
                           .is_cloneable = type.is_cloneable,
                           .is_bootstrap = type.loader->is_bootstrap(),
                           .is_verified = type.is_linked()}));
}

MethodId RuntimeQuery::id_of(Method* method) {
  if (!method) return MethodId::none;
  const auto [known, is_new] = ids_.try_emplace(method, known_methods_.size() + 1);
  const MethodId id{known->second};
  if (is_new) known_methods_.push_back({.method = method, .record = nullptr});
  if (is_new && has_facts_) add_facts(*method);
  return id;
}

void RuntimeQuery::add_facts(Method& method) {
  methods_.push_back(arena_.make<compiler::MethodFacts>(compiler::MethodFacts{.holder = id_of(method.holder),
                                                                              .name = method.name(),
                                                                              .descriptor = method.descriptor(),
                                                                              .file = &method.holder->file,
                                                                              .info = method.info,
                                                                              .dispatch_index = method.dispatch_index,
                                                                              .argument_slots = method.argument_slots,
                                                                              .access = method.access(),
                                                                              .result_type = method.result_type,
                                                                              .linker = method.linker}));
  const MethodRecord* record = find_record(method);
  if (!record) return;
  std::scoped_lock lock(records_mutex());
  if (!record->traps.empty()) known_methods_.back().record = record;
}

// Until the compilation is over. The code itself keeps no class loaded.
bool RuntimeQuery::try_to_keep_loaded(const Class& type) {
  if (!type.mirror) return false;
  heap::DirectEmitter emit;
  heap::after_weak_load(emit, type.mirror);
  id_of(type.mirror);
  return true;
}

ObjectId RuntimeQuery::id_of(Ref<Object> object) {
  auto known = std::ranges::find(known_objects_, object, &KnownObject::object);
  if (known == known_objects_.end()) known = known_objects_.insert(known, {.object = object, .type = &object->type()});
  return static_cast<ObjectId>(known - known_objects_.begin());
}

FieldFacts RuntimeQuery::facts_of_field(Field& field) {
  if (auto found = ids_.find(&field); found != ids_.end()) return known_fields_[found->second - 1].second;
  FieldFacts facts{
      .id = static_cast<FieldId>(known_fields_.size() + 1),
      .holder = id_of(field.holder),
      .offset = field.offset,
      .type = field.type,
      .bound = has_facts_ ? find_bound(*field.holder, field.descriptor()) : ClassId::none,
      .is_volatile = field.is_volatile(),
      .is_referent = has_facts_ && field.holder == &ReferenceObject::java_class.get() && field.name() == "referent"};
  known_fields_.emplace_back(&field, facts);
  ids_[&field] = known_fields_.size();
  return facts;
}

// The verifier lets any object pass for an interface, and any array of objects for an array of one.
ClassId RuntimeQuery::find_bound(const Class& accessor, std::string_view descriptor) {
  if (descriptor.size() == 1 || descriptor == "Ljava/lang/Object;") return ClassId::none;
  Class* type = find_loaded_class(*accessor.loader, class_name_of(descriptor));
  return type && !type->innermost_element().is_interface() ? id_of(type) : ClassId::none;
}

Constant RuntimeQuery::constant_of(Value value, BasicType type, int stable_dimensions) {
  Kind kind = compiler::kind_of(type);
  if (kind != Kind::ref) return {kind, compiler::takes_two_slots(kind) ? value.as<int64_t>() : value.as<int32_t>()};
  ObjectId id = id_of(value.as<Ref<Object>>());
  get(id).stable_dimensions = std::max(get(id).stable_dimensions, stable_dimensions);
  return {kind, static_cast<int64_t>(id)};
}

ClassId RuntimeQuery::resolve_class(MethodId accessor, uint16_t index) {
  const Running running(thread_);
  return id_of(resolve_class_quietly(thread_, *get(accessor).holder, index));
}

std::optional<FieldFacts> RuntimeQuery::resolve_field(MethodId accessor, uint16_t index, Bytecode code) {
  const Running running(thread_);
  Field* field = resolve_field_quietly(thread_, get(accessor), index, code);
  return field ? std::optional(facts_of_field(*field)) : std::nullopt;
}

std::optional<CallFacts> RuntimeQuery::resolve_call(MethodId accessor, uint32_t bci) {
  const Running running(thread_);
  const LinkedCall* call = resolve_call_quietly(thread_, get(accessor), bci);
  if (!call) return std::nullopt;
  return CallFacts{.method = id_of(call->method),
                   .dispatch = call->dispatch,
                   .receiver_bound = id_of(call->receiver_bound),
                   .appendix = call->appendix ? std::optional(id_of(*call->appendix)) : std::nullopt};
}

std::optional<Constant> RuntimeQuery::resolve_constant(MethodId accessor, uint16_t index) {
  Class& holder = *get(accessor).holder;
  BasicType type = constant_type(holder.file, index);
  if (type != BasicType::reference && holder.file.tag(index) != ConstantTag::dynamic) {
    return constant_of(slots_of(type) == 2 ? holder.file.bits64(index) : holder.file.bits32(index), type);
  }
  const Running running(thread_);
  const Ref<Object>* root = resolve_object_constant_quietly(thread_, holder, index);
  if (!root) return std::nullopt;
  return constant_of(type == BasicType::reference ? Value(*root) : unbox(*root), type);
}

ClassId RuntimeQuery::declared_bound(MethodId method, std::string_view descriptor) {
  const Running running(thread_);
  return find_bound(*get(method).holder, descriptor);
}

ClassId RuntimeQuery::bootstrap_class(std::string_view name) {
  const Running running(thread_);
  return id_of(Loader::bootstrap().find_loaded(name));
}

ClassId RuntimeQuery::primitive_array_class(BasicType element) {
  return id_of(&carafe::primitive_array_class(element));
}

ClassId RuntimeQuery::array_class_of(ClassId element) { return id_of(load_acquire(get(element).array_of)); }

FieldFacts RuntimeQuery::declared_field(ClassId holder, std::string_view name) {
  const Running running(thread_);
  return facts_of_field(*std::ranges::find(get(holder).fields, name, &Field::name));
}

MethodId RuntimeQuery::select_method(MethodId method, ClassId receiver) {
  return id_of(select_method_quietly(get(method), get(receiver)));
}

MethodId RuntimeQuery::assume_unique_target(MethodId method, ClassId bound) {
  Method& called = get(method);
  Class& type = get(bound);
  if (type.is_array() || !called.can_be_overridden()) return select_method(method, bound);
  for (const UniqueTarget& known : unique_targets_) {
    if (known.method == &called && known.bound == &type) return id_of(known.target);
  }
  const Running running(thread_);
  std::unique_lock lock = lock_safely(thread_, hierarchy_mutex());
  Method* target = find_unique_target(called, type);
  if (!target || !try_to_keep_loaded(*target->holder)) return MethodId::none;
  unique_targets_.push_back({&type, &called, target});
  return id_of(target);
}

ClassId RuntimeQuery::only_implementor(ClassId interface) {
  const Running running(thread_);
  Class* implementor = load_acquire(get(interface).implementor);
  if (!implementor || implementor == &get(interface) || !try_to_keep_loaded(*implementor)) return ClassId::none;
  return id_of(implementor);
}

ClassId RuntimeQuery::class_with_index(uint32_t index) {
  const Running running(thread_);
  Class* type = class_table()[index];
  if (!type || !try_to_keep_loaded(*type)) return ClassId::none;
  return id_of(type);
}

ObjectId RuntimeQuery::mirror_of(ClassId type) {
  const Running running(thread_);
  return id_of(get(type).mirror);
}

ClassId RuntimeQuery::mirrored_class(ObjectId mirror) {
  if (get(mirror).type->kind != ClassKind::mirror) return ClassId::none;
  const Running running(thread_);
  return id_of(get(mirror).object.as<ClassMirror>()->mirrored);
}

std::optional<int32_t> RuntimeQuery::array_length(ObjectId array) {
  const Running running(thread_);
  return get(array).type->is_array() ? get(array).object.as<Array>()->length() : 0;
}

std::optional<Constant> RuntimeQuery::assume_target(ObjectId site) {
  bool is_fixed = get(site).type->name == "java/lang/invoke/ConstantCallSite";
  if (!is_fixed && !trusts_call_sites_) return std::nullopt;
  ObjectId target = id_of(get(site).object.as<CallSite>()->target());
  if (target == ObjectId::null) return std::nullopt;
  if (!is_fixed) call_site_targets_.push_back({site, target});
  return Constant{Kind::ref, static_cast<int64_t>(target)};
}

std::optional<Constant> RuntimeQuery::constant_field(ObjectId object, FieldId id) {
  const Field& field = get(id);
  const bool is_stable = jit::is_stable(field);
  if (!is_stable && !field.is_final()) return std::nullopt;
  // Code that can never run may ask about an object of the wrong class.
  if (!field.is_static() && !get(object).type->is_subtype_of(*field.holder)) return std::nullopt;
  const Running running(thread_);
  if (field.holder == &CallSite::java_class.get() && field.name() == "target") return assume_target(object);
  bool is_final = is_truly_final(field);
  Constant value =
      constant_of(load_field(get(object).object, field), field.type, is_stable ? dimensions_of(field.descriptor()) : 0);
  if (is_final) return value;
  if (!is_stable || value.bits == 0) return std::nullopt;
  const bool is_object = value.kind == Kind::ref;
  return is_object && is_provisional(*get(static_cast<ObjectId>(value.bits)).type) ? std::nullopt
                                                                                   : std::optional(value);
}

std::optional<Constant> RuntimeQuery::constant_element(ObjectId array, int32_t index) {
  int dimensions = get(array).stable_dimensions;
  if (dimensions == 0 || index < 0 || index >= RuntimeQuery::array_length(array)) return std::nullopt;
  const Running running(thread_);
  const Class& type = *get(array).type;
  size_t offset = Array::elements_offset + (static_cast<size_t>(index) << type.element_shift);
  Constant value =
      constant_of(load_value(get(array).object, offset, type.element_type), type.element_type, dimensions - 1);
  return value.bits != 0 ? std::optional(value) : std::nullopt;
}

std::optional<CallFacts> RuntimeQuery::linker_target(Linker linker, ObjectId object) {
  if (linker == Linker::link_to_native) return std::nullopt;
  const Running running(thread_);
  Ref<Object> named = get(object).object;
  if (linker == Linker::invoke_basic) {
    if (!MethodHandle::java_class.has_instance(named)) return std::nullopt;
    named = named.as<MethodHandle>()->form()->entry();
  }
  Method* target = MemberName::java_class.has_instance(named) ? named.as<MemberName>()->target_method() : nullptr;
  if (!target) return std::nullopt;
  CallFacts call{.method = id_of(target), .dispatch = target->is_static() ? Dispatch::static_ : Dispatch::direct};
  if (linker >= Linker::link_to_virtual && target->can_be_overridden()) {
    call.dispatch = target->holder->is_interface() ? Dispatch::interface : Dispatch::virtual_;
  }
  return call;
}

bool RuntimeQuery::bind_native(MethodId method, compiler::Function function) {
  const void* address = load_acquire(get(method).native_code);
  if (address) bind_function(function, address);
  return address != nullptr;
}

compiler::Heat RuntimeQuery::heat_of(MethodId method) {
  const MethodState* state = load_acquire(get(method).state);
  if (!flags.use_interpreter) return compiler::Heat::used;
  // What stored code has inlined may never have been interpreted.
  if (!state) return entry_.stored.copies > 0 ? compiler::Heat::used : compiler::Heat::unused;
  const bool counts_to_threshold = !code_memory || state->has_looked_for_code;
  bool is_hot = find_record(get(method)) ||
                (counts_to_threshold && load_acquire(state->calls_left) < flags.invocation_threshold / 2);
  return is_hot ? compiler::Heat::hot : compiler::Heat::used;
}

compiler::Directive RuntimeQuery::directive_for(MethodId method) { return jit::directive_for(get(method)); }

bool RuntimeQuery::has_trapped(MethodId method, uint32_t bci, compiler::Reason reason) {
  const MethodRecord* record = known_methods_[static_cast<size_t>(method) - 1].record;
  if (!record) return false;
  std::scoped_lock lock(records_mutex());
  return record->has_trapped(bci, reason);
}

}  // namespace carafe::jit
