#include "warm/code/replay.h"

#include "runtime/class_loading.h"
#include "runtime/loader.h"
#include "runtime/resolution.h"
#include "runtime/safepoint.h"
#include "warm/classes/identity.h"
#include "warm/code/class_registry.h"

namespace carafe::warm {
namespace {

using compiler::Kind;
using jit::ClassId;
using jit::FieldId;
using jit::MethodId;
using jit::ObjectId;

constexpr uint32_t root_method = 1;

template <typename Id>
std::optional<uint64_t> unless_none(Id id) {
  return id == Id{} ? std::nullopt : std::optional(static_cast<uint64_t>(id));
}

std::optional<uint64_t> packed(const std::optional<compiler::CallFacts>& call) {
  return call ? std::optional(PackedCall::of(*call)) : std::nullopt;
}

std::optional<uint64_t> packed(const std::optional<compiler::Constant>& constant, const Step& step) {
  return constant && constant->kind == Kind{step.detail} ? std::optional<uint64_t>(constant->bits) : std::nullopt;
}

}  // namespace

Replay::Replay(Thread& thread, jit::Entry& entry, const StoredCode& stored)
    : RuntimeQuery(thread, entry, Purpose::checking,
                   stored.classes.size() + stored.methods.size() + stored.fields.size()),
      stored_(stored),
      is_closed_(arena_.make_array<bool>(stored.head.gate_count)) {
  auto prepare = [&](Sort sort, size_t count) {
    bindings_[static_cast<int>(sort)] = {arena_.make_array<uint16_t>(count), arena_.make_array<uint16_t>(count + 8)};
  };
  prepare(Sort::class_, stored.classes.size());
  prepare(Sort::method, stored.methods.size());
  prepare(Sort::field, stored.fields.size());
  prepare(Sort::object, stored.objects.size());
}

Replay::Verdict Replay::run() {
  if (!match(Sort::method, root_method, static_cast<uint32_t>(id_of(&entry_.record.method)))) return Verdict::stale;
  const std::span<Outcome> outcomes = arena_.make_array<Outcome>(stored_.steps.size());
  // A step may need a number that only a later one binds, if the first to give it has failed.
  for (bool has_skipped = true; has_skipped && !is_stale_;) {
    bool has_deferred = false;
    has_skipped = false;
    for (size_t number = 0; number < outcomes.size() && !is_stale_; number++) {
      if (outcomes[number] != Outcome::deferred) continue;
      const uint32_t before = progress_;
      outcomes[number] = take(stored_.steps[number]);
      has_skipped |= has_deferred && progress_ != before;
      has_deferred |= outcomes[number] == Outcome::deferred;
    }
  }
  if (is_stale_ || changed_class_) return Verdict::stale;
  for (GateRow row : stored_.gates) is_closed_[row.gate] |= outcomes[row.step] != Outcome::confirmed;
  progress_ += std::ranges::count(is_closed_, false);
  return must_wait_ || is_closed_[0] ? Verdict::waiting : Verdict::usable;
}

std::optional<uint32_t> Replay::translate(Sort sort, uint32_t stored) const {
  if (sort == Sort::number || stored == 0) return stored;
  const uint32_t live = bindings_[static_cast<int>(sort)].ids[stored];
  return live == 0 ? std::nullopt : std::optional(live);
}

Replay::Outcome Replay::take(const Step& step) {
  const Signature& signature = step.signature();
  const std::optional<uint32_t> subject = translate(signature.subject, step.subject);
  const std::optional<uint32_t> argument = translate(signature.argument, step.argument);
  if (!subject || !argument) return Outcome::deferred;
  if (step.question == Question::declared_bound) return take_declared_bound(get(ClassId{*subject}), step.answer);
  if (step.question == Question::seen_class) return take_seen_class(step.answer);
  const std::optional<uint64_t> answer = ask(step, *subject, *argument);
  if (answer && match(step, *answer)) return Outcome::confirmed;
  is_stale_ |= signature.need == Need::derived;
  return Outcome::failed;
}

std::optional<uint64_t> Replay::ask(const Step& step, uint32_t subject, uint32_t argument) {
  const MethodId method{subject};
  const ClassId type{subject};
  const ObjectId object{subject};
  const auto index = static_cast<uint16_t>(argument);
  switch (step.question) {
    case Question::resolve_class: return unless_none(resolve_class(method, index));
    case Question::resolve_field: {
      const std::optional<compiler::FieldFacts> field = resolve_field(method, index, Bytecode{step.detail});
      return unless_none(field ? field->id : FieldId{});
    }
    case Question::resolve_call:
      if (Bytecode{step.detail} == Bytecode::invokedynamic) resolve_call_ahead(thread_, get(method), argument);
      return packed(resolve_call(method, argument));
    case Question::resolve_constant: return packed(resolve_constant(method, index), step);
    case Question::is_initialized: return state_of(type) == ClassState::initialized;
    case Question::is_loaded: return 1;
    case Question::array_class_of: return unless_none(array_class_of(type));
    case Question::assume_unique_target: return unless_none(assume_unique_target(method, ClassId{argument}));
    case Question::constant_field: return packed(constant_field(object, FieldId{argument}), step);
    case Question::constant_element: return packed(constant_element(object, static_cast<int32_t>(argument)), step);
    case Question::linker_target: return packed(linker_target(Linker{step.detail}, object));
    case Question::bind_native: return bind_native(method, static_cast<compiler::Function>(argument));
    case Question::primitive_array_class: return unless_none(primitive_array_class(static_cast<BasicType>(subject)));
    case Question::is_subtype: return is_subtype(type, ClassId{argument});
    case Question::declared_field: return unless_none(declared_field(type, get(type).fields[index].name()).id);
    case Question::select_method: return unless_none(select_method(method, ClassId{argument}));
    case Question::mirror_of: return unless_none(mirror_of(type));
    case Question::mirrored_class: return unless_none(mirrored_class(object));
    case Question::array_length: return array_length(object);
    case Question::has_trapped: {
      std::scoped_lock lock(jit::records_mutex());
      jit::record_of(get(method)).note_trap(argument, compiler::Reason{step.detail}, 0);
      return 1;
    }
    case Question::declared_bound:
    case Question::seen_class: break;
  }
  UNREACHABLE();
}

bool Replay::match(const Step& step, uint64_t answer) {
  Sort sort = step.signature().answer;
  if (sort == Sort::constant) sort = Kind{step.detail} == Kind::ref ? Sort::object : Sort::number;
  if (sort == Sort::number) return answer == step.answer;
  if (sort != Sort::call) return match(sort, step.answer, answer);
  const auto stored = std::bit_cast<PackedCall>(step.answer);
  const auto live = std::bit_cast<PackedCall>(answer);
  return stored.dispatch == live.dispatch && stored.has_appendix == live.has_appendix &&
         match(Sort::method, stored.method, live.method) &&
         match(Sort::class_, stored.receiver_bound, live.receiver_bound) &&
         match(Sort::object, stored.appendix, live.appendix);
}

bool Replay::match(Sort sort, uint32_t stored, uint32_t live) {
  if (stored == 0 || live == 0) return stored == live;
  Bindings& bindings = bindings_[static_cast<int>(sort)];
  if (bindings.ids[stored] != 0) return bindings.ids[stored] == live;
  if (live >= most_rows || !fits(sort, stored, live)) return false;
  if (live >= bindings.owners.size()) {
    const std::span<uint16_t> larger = arena_.make_array<uint16_t>(size_t{2} * live);
    std::ranges::copy(bindings.owners, larger.begin());
    bindings.owners = larger;
  }
  if (bindings.owners[live] != 0) return false;
  bindings.owners[live] = stored;
  bindings.ids[stored] = live;
  progress_++;
  return true;
}

bool Replay::fits(Sort sort, uint32_t stored, uint32_t live) {
  auto matches = [&](uint32_t row, Class* type) {
    return match(Sort::class_, row, static_cast<uint32_t>(id_of(type)));
  };
  switch (sort) {
    case Sort::class_: {
      Class& type = get(ClassId{live});
      return fits_class(stored, type) && matches(stored_.classes[stored].element, type.element);
    }
    case Sort::method: {
      const Method& method = get(MethodId{live});
      const MethodRow& row = stored_.methods[stored];
      return matches(row.holder, method.holder) && row == MethodRow::of(method, row.holder) &&
             directive_for(MethodId{live}) == compiler::Directive::none;
    }
    case Sort::field: {
      const Field& field = get(FieldId{live});
      const FieldRow& row = stored_.fields[stored];
      return matches(row.holder, field.holder) && row == FieldRow::of(field, row.holder);
    }
    default: return matches(stored_.objects[stored].type, get(ObjectId{live}).type);
  }
}

bool Replay::fits_class(uint32_t stored, Class& type) {
  const ClassRow& row = stored_.classes[stored];
  if (row.fingerprint == fingerprint(type) && row.is_bootstrap == type.loader->is_bootstrap() &&
      row.is_hidden == type.is_hidden && row.instance_size == type.data_size) {
    return true;
  }
  if (row.name_key == name_key_of(type)) changed_class_ = &type;
  return false;
}

Class* Replay::bound_class(uint32_t stored) {
  const std::optional<uint32_t> live = translate(Sort::class_, stored);
  return live ? &get(ClassId{*live}) : nullptr;
}

Class* Replay::known_class(uint32_t stored) {
  const BasicType primitive = stored_.classes[stored].primitive;
  return primitive == BasicType::reference ? bound_class(stored) : &primitive_class(primitive);
}

uint32_t Replay::innermost_of(uint32_t stored) const {
  while (stored_.classes[stored].element != 0) stored = stored_.classes[stored].element;
  return stored;
}

// Nobody can see an array class being made.
Replay::Outcome Replay::bind_with_arrays(uint32_t stored, Class& innermost) {
  Class* type = &innermost;
  for (uint32_t row = stored; type && stored_.classes[row].element != 0; row = stored_.classes[row].element) {
    type = carafe::array_class_of(thread_, *type).value_or(nullptr);
  }
  if (!type) thread_.take_exception();
  return type && match(Sort::class_, stored, static_cast<uint32_t>(id_of(type))) ? Outcome::confirmed : Outcome::failed;
}

// A value of a declared type is null or belongs to some class of that name. So while the VM has at most one such class,
// it does not matter that the accessor's loader has not been asked for it.
Replay::Outcome Replay::take_declared_bound(const Class& accessor, uint32_t stored) {
  const uint32_t innermost = innermost_of(stored);
  auto is_known_to_accessor = [&](const Class& type) {
    return type.is_primitive() || (type.loader->is_bootstrap() && type.name.starts_with("java/")) ||
           accessor.loader->find_loaded(type.name) == &type;
  };
  Class* type = known_class(innermost);
  if (!type || !is_known_to_accessor(*type)) {
    const uint64_t key = stored_.classes[innermost].name_key;
    std::unique_lock lock = lock_safely(thread_, hierarchy_mutex());
    uint32_t count = 0;
    bool is_certain = false;
    type = nullptr;
    for_each_class_with(key, [&](Class& candidate) {
      count++;
      if (is_certain) return;
      is_certain = is_known_to_accessor(candidate);
      type = &candidate;
    });
    if (!is_certain) await(key, count);
    must_wait_ |= !is_certain && (count > 1 || (type && !try_to_keep_loaded(*type)));
    if (!type || must_wait_) return Outcome::failed;
  }
  const Outcome outcome = bind_with_arrays(stored, *type);
  is_stale_ |= outcome == Outcome::failed;
  return outcome;
}

// Any class that fits will do, as the code tests for it. Of twins, that of the method's own loader is the likeliest.
Replay::Outcome Replay::take_seen_class(uint32_t stored) {
  if (bound_class(stored)) return Outcome::confirmed;
  const uint32_t innermost = innermost_of(stored);
  const ClassRow& row = stored_.classes[innermost];
  Class* type = known_class(innermost);
  if (!type) {
    const uint64_t key = content_key(row.is_bootstrap, row.is_hidden, row.name_key, row.fingerprint);
    const Loader* own = entry_.record.method.holder->loader;
    std::unique_lock lock = lock_safely(thread_, hierarchy_mutex());
    uint32_t count = 0;
    for_each_class_with(key, [&](Class& candidate) {
      count++;
      const bool is_better = !type || (type->loader != own && candidate.loader == own);
      const bool is_taken = (row.is_hidden || type) && ids_.contains(&candidate);
      if (is_better && !is_taken && fits_class(innermost, candidate) && try_to_keep_loaded(candidate))
        type = &candidate;
    });
    if (!type) await(key, count);
  }
  return type ? bind_with_arrays(stored, *type) : Outcome::failed;
}

bool Replay::are_assumptions_true() {
  return RuntimeQuery::are_assumptions_true() && std::ranges::all_of(awaited_, [](Awaited awaited) {
           for_each_class_with(awaited.key, [&](Class&) { awaited.present--; });
           return awaited.present == 0;
         });
}

InstalledCode* Replay::install(const CodeView& code) {
  InstalledCode* installed = RuntimeQuery::install(code);
  if (!installed) return nullptr;
  for (Awaited awaited : awaited_) jit::depend_on_absence(awaited.key, *installed);
  return installed;
}

// Only a test for an exact class may name an unbound one outside closed gates, and nothing is a void.
Class& Replay::class_of(uint32_t subject) {
  Class* type = bound_class(subject);
  return type ? *type : primitive_class(BasicType::void_);
}

Method& Replay::method_of(uint32_t subject) {
  const std::optional<uint32_t> live = translate(Sort::method, subject);
  return live ? get(MethodId{*live}) : entry_.record.method;
}

Ref<Object> Replay::object_of(uint32_t subject) {
  return get(ObjectId{translate(Sort::object, subject).value_or(0)}).object;
}

}  // namespace carafe::warm
