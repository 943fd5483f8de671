#include "warm/code/recording_query.h"

#include "classfile/instruction.h"
#include "runtime/class_loading.h"
#include "runtime/safepoint.h"
#include "warm/code/stored_code.h"

namespace carafe::warm {
namespace {

using compiler::CallFacts;
using compiler::Constant;
using compiler::FieldFacts;
using compiler::Kind;

constexpr uint32_t none = 0;

// Every VM has loaded and initialised these before it runs a program.
bool is_start_up_class(const Class& type) {
  // clang-format off
  constexpr std::string_view names[] = {
      "java/lang/AbstractStringBuilder", "java/lang/CharSequence", "java/lang/Class", "java/lang/Integer",
      "java/lang/Math", "java/lang/Object", "java/lang/String", "java/lang/StringBuilder", "java/lang/StringLatin1",
      "java/lang/System", "java/lang/Thread", "java/util/ArrayList", "java/util/Arrays", "java/util/HashMap",
      "java/util/HashMap$Node", "java/util/Objects", "jdk/internal/misc/Unsafe"};
  // clang-format on
  return type.loader->is_bootstrap() && std::ranges::binary_search(names, type.name);
}

// The VM makes such an appendix for a concatenation, from the class file alone.
bool is_recipe(const Class& appendix) {
  return appendix.loader->is_bootstrap() && (appendix.is_hidden || appendix.name == "java/lang/String");
}

template <typename Id>
uint32_t tagged(Sort sort, Id id) {
  return (static_cast<uint32_t>(id) << 8) | static_cast<uint32_t>(sort);
}

}  // namespace

size_t RecordingQuery::StepHash::operator()(const Step& step) const {
  const auto words = std::bit_cast<std::array<uint64_t, 2>>(step);
  return SpreadHash<uint64_t>()(words[0] ^ std::rotl(words[1], 44));
}

void RecordingQuery::begin(const compiler::CompileTask& task) {
  // Profiling code is short-lived, and full of the addresses of counters.
  wants_gates = task.tier != compiler::Tier::profiling && !entry_.is_refining;
  withholds_constants_ = false;
  steps_.clear();
  step_numbers_.clear();
  early_ids_ = {tagged(Sort::method, task.method), tagged(Sort::class_, facts(task.method).holder)};
  if (task.tier >= compiler::Tier::profiling) profile_.emplace(key_of(entry_));
}

bool RecordingQuery::is_at_hand(ClassId type, const Step& step) {
  const Class& named = get(type);
  const Class& root = *entry_.record.method.holder;
  if (step.signature().subject != Sort::method) return is_start_up_class(named);
  const Class& accessor = *get(MethodId{step.subject}).holder;
  if (&named == &accessor) return &named == &root || is_start_up_class(named);
  return is_start_up_class(named) && (accessor.loader->is_bootstrap() || accessor.loader->is_built_in());
}

bool RecordingQuery::judge_early(const Step& step) {
  const Signature& signature = step.signature();
  auto is_known = [&](Sort sort, uint32_t id) { return sort == Sort::number || early_ids_.contains(tagged(sort, id)); };
  if (!is_known(signature.subject, step.subject) || !is_known(signature.argument, step.argument)) return false;
  auto accept = [&](Sort sort, auto id, ClassId type) {
    if (signature.need == Need::gated && !is_at_hand(type, step)) return false;
    early_ids_.insert({tagged(sort, id), tagged(Sort::class_, type)});
    return true;
  };
  const auto id = static_cast<uint32_t>(step.answer);
  auto accept_literal = [&] {
    if (openness(ObjectId{id}) != Openness::literal) return false;
    early_ids_.insert(tagged(Sort::object, id));
    return true;
  };
  const auto call = std::bit_cast<PackedCall>(step.answer);
  switch (step.question) {
    case Question::resolve_class: return accept(Sort::class_, id, ClassId{id});
    case Question::resolve_field: return accept(Sort::field, id, id_of(get(FieldId{id}).holder));
    case Question::resolve_call:
      return !call.has_appendix && call.receiver_bound == none &&
             accept(Sort::method, call.method, facts(MethodId{call.method}).holder);
    case Question::resolve_constant: return accept_literal();
    case Question::constant_element: return openness(ObjectId{step.subject}) == Openness::literal;
    case Question::mirror_of: return accept(Sort::object, id, ClassId{step.subject});
    case Question::is_initialized: return is_start_up_class(get(ClassId{step.subject}));
    case Question::constant_field: {
      const Field& field = get(FieldId{step.argument});
      if (!field.is_final()) return false;
      if (openness(ObjectId{step.subject}) == Openness::literal) {
        return field.type != BasicType::reference || accept_literal();
      }
      return field.is_static() && is_start_up_class(*field.holder);
    }
    default: return false;
  }
}

template <typename Subject, typename Argument>
void RecordingQuery::note(Question question, Subject subject, Argument argument, uint64_t answer, uint8_t detail,
                          std::optional<uint32_t> topic) {
  if (!wants_gates) return;
  const Step step{question, detail, static_cast<uint16_t>(subject), static_cast<uint32_t>(argument), answer};
  Step key = step;
  key.argument = topic.value_or(step.argument);
  const auto [known, is_new] = step_numbers_.try_emplace(key, steps_.size());
  if (is_new) steps_.push_back({.step = step, .is_early = judge_early(step)});
  if (step.signature().need == Need::gated && !steps_[known->second].is_early) {
    doubtful_answers.push_back(known->second);
  }
}

template <typename Id, typename Subject, typename Argument>
Id RecordingQuery::note_id(Question question, Subject subject, Argument argument, Id answer) {
  if (answer != Id{}) note(question, subject, argument, static_cast<uint64_t>(answer));
  return answer;
}

template <typename Subject, typename Argument>
std::optional<Constant> RecordingQuery::note_constant(Question question, Subject subject, Argument argument,
                                                      std::optional<Constant> value, Openness openness) {
  if (!value || !wants_gates) return value;
  if (value->kind == Kind::ref) {
    Openness& known = openness_[static_cast<ObjectId>(value->bits)];
    known = std::max(known, openness);
  } else if (openness == Openness::closed) {
    withholds_constants_ = true;
    return std::nullopt;
  }
  note(question, subject, argument, value->bits, static_cast<uint8_t>(value->kind));
  return value;
}

Openness RecordingQuery::openness(ObjectId object) const {
  const auto found = openness_.find(object);
  return found == openness_.end() ? Openness::closed : found->second;
}

void RecordingQuery::note_bound(ClassId accessor, ClassId bound) {
  if (bound != accessor) note_id(Question::declared_bound, accessor, none, bound);
}

ClassId RecordingQuery::resolve_class(MethodId accessor, uint16_t index) {
  return note_id(Question::resolve_class, accessor, index, RuntimeQuery::resolve_class(accessor, index));
}

std::optional<FieldFacts> RecordingQuery::resolve_field(MethodId accessor, uint16_t index, Bytecode code) {
  const std::optional<FieldFacts> field = RuntimeQuery::resolve_field(accessor, index, code);
  if (!field) return field;
  note(Question::resolve_field, accessor, index, static_cast<uint64_t>(field->id), static_cast<uint8_t>(code));
  note_bound(field->holder, field->bound);
  return field;
}

std::optional<CallFacts> RecordingQuery::resolve_call(MethodId accessor, uint32_t bci) {
  const std::optional<CallFacts> call = RuntimeQuery::resolve_call(accessor, bci);
  if (!call) return call;
  if (call->appendix && is_recipe(*get(*call->appendix).type)) openness_[*call->appendix] = Openness::literal;
  const Instruction instruction(facts(accessor).code().instructions(), bci);
  const uint32_t topic = instruction.code() == Bytecode::invokedynamic ? bci : instruction.constant_index();
  note(Question::resolve_call, accessor, bci, PackedCall::of(*call), static_cast<uint8_t>(instruction.code()), topic);
  return call;
}

std::optional<Constant> RecordingQuery::resolve_constant(MethodId accessor, uint16_t index) {
  const std::optional<Constant> value = RuntimeQuery::resolve_constant(accessor, index);
  const ConstantTag tag = facts(accessor).file->tag(index);
  if (tag <= ConstantTag::double_) return value;
  return note_constant(Question::resolve_constant, accessor, index, value,
                       tag == ConstantTag::string ? Openness::literal : Openness::closed);
}

ClassId RecordingQuery::declared_bound(MethodId method, std::string_view descriptor) {
  const ClassId bound = RuntimeQuery::declared_bound(method, descriptor);
  note_bound(facts(method).holder, bound);
  return bound;
}

ClassId RecordingQuery::bootstrap_class(std::string_view name) {
  const ClassId type = note_id(Question::seen_class, none, none, RuntimeQuery::bootstrap_class(name));
  if (type != ClassId::none) note(Question::is_loaded, type, none, 1);
  return type;
}

ClassId RecordingQuery::primitive_array_class(BasicType element) {
  return note_id(Question::primitive_array_class, element, none, RuntimeQuery::primitive_array_class(element));
}

ClassId RecordingQuery::array_class_of(ClassId element) {
  return note_id(Question::array_class_of, element, none, RuntimeQuery::array_class_of(element));
}

// Fingerprints settle this but for which loader's class is meant, and the bootstrap loader's have no twins.
bool RecordingQuery::is_subtype(ClassId type, ClassId other) {
  const bool holds = RuntimeQuery::is_subtype(type, other);
  facts(type).is_consulted = true;
  if (type != other && !facts(other).is_bootstrap) note(Question::is_subtype, type, other, holds ? 1 : 0);
  return holds;
}

ClassState RecordingQuery::state_of(ClassId type) {
  const ClassState state = RuntimeQuery::state_of(type);
  // Code that tests the state itself only names the class.
  if (state == ClassState::initialized) note(Question::is_initialized, type, none, 1);
  return state;
}

FieldFacts RecordingQuery::declared_field(ClassId holder, std::string_view name) {
  const FieldFacts field = RuntimeQuery::declared_field(holder, name);
  note_id(Question::declared_field, holder, FieldRow::of(get(field.id), none).position, field.id);
  note_bound(field.holder, field.bound);
  return field;
}

MethodId RecordingQuery::select_method(MethodId method, ClassId receiver) {
  return note_id(Question::select_method, method, receiver, RuntimeQuery::select_method(method, receiver));
}

MethodId RecordingQuery::assume_unique_target(MethodId method, ClassId bound) {
  return note_id(Question::assume_unique_target, method, bound, RuntimeQuery::assume_unique_target(method, bound));
}

ClassId RecordingQuery::only_implementor(ClassId interface) {
  return note_id(Question::seen_class, none, none, RuntimeQuery::only_implementor(interface));
}

ClassId RecordingQuery::class_with_index(uint32_t index) {
  return note_id(Question::seen_class, none, none, RuntimeQuery::class_with_index(index));
}

ObjectId RecordingQuery::mirror_of(ClassId type) {
  return note_id(Question::mirror_of, type, none, RuntimeQuery::mirror_of(type));
}

ClassId RecordingQuery::mirrored_class(ObjectId mirror) {
  return note_id(Question::mirrored_class, mirror, none, RuntimeQuery::mirrored_class(mirror));
}

std::optional<int32_t> RecordingQuery::array_length(ObjectId array) {
  if (wants_gates && openness(array) == Openness::closed) {
    withholds_constants_ = true;
    return std::nullopt;
  }
  const std::optional<int32_t> length = RuntimeQuery::array_length(array);
  if (length) note(Question::array_length, array, none, *length);
  return length;
}

std::optional<Constant> RecordingQuery::constant_field(ObjectId object, FieldId field) {
  const std::optional<Constant> value = RuntimeQuery::constant_field(object, field);
  if (!value || !wants_gates) return value;
  return note_constant(Question::constant_field, object, field, value, openness_of(get(field), openness(object)));
}

std::optional<Constant> RecordingQuery::constant_element(ObjectId array, int32_t index) {
  const std::optional<Constant> value = RuntimeQuery::constant_element(array, index);
  const bool is_open = openness(array) == Openness::literal || (value && value->kind == Kind::ref);
  return note_constant(Question::constant_element, array, index, value, is_open ? openness(array) : Openness::closed);
}

std::optional<CallFacts> RecordingQuery::linker_target(Linker linker, ObjectId object) {
  const std::optional<CallFacts> call = RuntimeQuery::linker_target(linker, object);
  if (call) note(Question::linker_target, object, none, PackedCall::of(*call), static_cast<uint8_t>(linker));
  return call;
}

bool RecordingQuery::bind_native(MethodId method, compiler::Function function) {
  const bool is_bound = RuntimeQuery::bind_native(method, function);
  if (is_bound) note(Question::bind_native, method, function, 1);
  return is_bound;
}

compiler::Directive RecordingQuery::directive_for(MethodId method) {
  const compiler::Directive directive = RuntimeQuery::directive_for(method);
  is_directed_ |= directive != compiler::Directive::none;
  return directive;
}

// The code does not rely on this, but its successors would otherwise fall into the same trap.
bool RecordingQuery::has_trapped(MethodId method, uint32_t bci, compiler::Reason reason) {
  const bool has = RuntimeQuery::has_trapped(method, bci, reason);
  if (has) note(Question::has_trapped, method, bci, 1, static_cast<uint8_t>(reason));
  return has;
}

compiler::ContextId RecordingQuery::context_of(compiler::ContextId caller, uint32_t bci, MethodId method) {
  const compiler::ContextId context = RuntimeQuery::context_of(caller, bci, method);
  if (profile_) profile_->name_context(context, caller, bci, get(method));
  return context;
}

compiler::Counts RecordingQuery::counts_at(const compiler::ProfileSite& site) {
  const compiler::Counts live = RuntimeQuery::counts_at(site);
  if (!profile_) return live;
  if (site.what != compiler::Counted::classes) return profile_->add_earlier_runs(site, live);
  RunningRegion running(thread_);
  std::unique_lock lock = lock_safely(thread_, hierarchy_mutex());
  return profile_->add_earlier_runs(site, live);
}

}  // namespace carafe::warm
