// All that can fail comes first and changes nothing: parsing, comparing and verifying. Then one pause swaps the batch.
#include "tooling/redefinition/redefinition.h"

#include <algorithm>

#include "classfile/instruction.h"
#include "execution/interpreter/quickening.h"
#include "execution/jit/compiler_pause.h"
#include "runtime/access.h"
#include "runtime/calls.h"
#include "runtime/class_creation.h"
#include "runtime/class_loading.h"
#include "runtime/class_versions.h"
#include "runtime/field_access.h"
#include "runtime/initialization.h"
#include "runtime/lifetime.h"
#include "runtime/redefinition_reserve.h"
#include "runtime/resolution.h"
#include "runtime/safepoint.h"
#include "runtime/strings.h"
#include "runtime/threads.h"
#include "runtime/vm.h"
#include "tooling/redefinition/change.h"
#include "tooling/redefinition/renumbering.h"

namespace carafe::redefinition {
namespace {

// What compilers call the field that an `assert` tests.
constexpr std::string_view assertions_disabled = "$assertionsDisabled";

Refusal take_exception(Thread& thread, jvmtiError usual) {
  jvmtiError error = usual;
  if (thread.has_pending<OutOfMemoryError>()) error = JVMTI_ERROR_OUT_OF_MEMORY;
  if (thread.has_pending<UnsupportedClassVersionError>()) error = JVMTI_ERROR_UNSUPPORTED_VERSION;
  if (thread.has_pending<NoClassDefFoundError>() && usual == JVMTI_ERROR_INVALID_CLASS_FORMAT) {
    error = JVMTI_ERROR_NAMES_DONT_MATCH;
  }
  Ref<Throwable> exception = thread.take_exception();
  Ref<String> message = exception->detail_message();
  return {error, exception->type().external_name() + (message ? ": " + to_modified_utf8(message) : "")};
}

// `other` stands in for the class, with members that last only as long as this call.
Result<void> verify(Thread& thread, Change& change) {
  Class& candidate = change.other;
  candidate.file = change.file;
  candidate.origin = ClassOrigin::generated;
  candidate.content_digest = candidate.fingerprint = {};
  std::vector<Field> fields(change.file.fields.size());
  std::vector<Method> methods(change.file.methods.size());
  for (size_t i = 0; i < fields.size(); i++) {
    fields[i].holder = &candidate;
    fields[i].info = &change.file.fields[i];
  }
  for (size_t i = 0; i < methods.size(); i++) {
    methods[i].holder = &candidate;
    methods[i].info = &change.file.methods[i];
    describe_arguments(methods[i]);
  }
  candidate.fields = fields;
  candidate.methods = methods;
  Class* outer = std::exchange(candidate_version, &candidate);
  Result<void> outcome = verify_class(thread, candidate);
  candidate_version = outer;
  return outcome;
}

// The outermost class decides.
Result<void> ask_about_assertions(Thread& thread, Change& change) {
  constinit static JavaMethod status{ClassMirror::java_class, "desiredAssertionStatus", "()Z"};
  for (const FieldInfo& added : change.file.fields.last(change.fields.added_count)) {
    if (change.file.utf8(added.name_index) != assertions_disabled) continue;
    Rooted<Object> host{thread, TRY(nest_host_of(thread, change.type))->mirror};
    change.desires_assertions = TRY(call<bool>(thread, status, host));
  }
  return {};
}

std::optional<Refusal> prepare(Thread& thread, const NewClassFile& given, std::vector<Change>& changes) {
  Class& type = *given.type;
  // An obsolete version could not find its nest's host on its own.
  if (!link_class(thread, type).ok() || !nest_host_of(thread, type).ok()) {
    return take_exception(thread, JVMTI_ERROR_FAILS_VERIFICATION);
  }
  Result<ClassFile> file = parse_new_version(thread, type, given.bytes);
  if (!file.ok()) return take_exception(thread, JVMTI_ERROR_INVALID_CLASS_FORMAT);
  Class& other = *type.lifetime->make<Class>(type);
  type.lifetime->adopt_root(reinterpret_cast<Ref<Object>&>(other.mirror));
  Change& change = changes.emplace_back(Change{.type = type, .other = other, .file = file.value()});
  if (std::optional<Refusal> refusal = match_members(change)) return refusal;
  if (!verify(thread, change).ok()) return take_exception(thread, JVMTI_ERROR_FAILS_VERIFICATION);
  if (!ask_about_assertions(thread, change).ok()) return take_exception(thread, JVMTI_ERROR_INTERNAL);
  return std::nullopt;
}

// A lambda's class finds its body by name at the first call, and by then that may be gone, or be another's.
void bind_lambdas(Thread& thread, const Change& change) {
  for (Class* lambda : change.methods.removes_any() ? registered_classes() : std::span<Class* const>()) {
    if (lambda->is_unloaded || !lambda->is_hidden || lambda->loader != change.type.loader || !lambda->is_linked())
      continue;
    if (!lambda->name.starts_with(format("{}$$Lambda", change.type.name))) continue;
    for (Method& method : lambda->methods) {
      for (Instruction instruction : Instructions(method.has_code() ? method.code().instructions() : Bytes())) {
        if (instruction.is_invoke()) resolve_call_quietly(thread, method, instruction.bci());
      }
    }
  }
}

bool is_assigned_by_initializer(const Field& field) {
  const Method* initializer = field.holder->find_declared_method("<clinit>", "()V");
  for (Instruction instruction : Instructions(initializer ? initializer->code().instructions() : Bytes())) {
    if (instruction.code() != Bytecode::putstatic) continue;
    if (field.holder->file.member(instruction.constant_index()).name == field.name()) return true;
  }
  return false;
}

// The class's initialiser does not run again, so other added fields stay zero.
void assign_added_constants(Thread& thread, const Change& change) {
  Class& type = change.type;
  // The one place where a state moves back. Nothing but the replaced fields depends on it.
  if (change.is_initialized_again && type.is_initialized()) type.state = ClassState::linked;
  for (const Field& field : type.fields.last(type.state > ClassState::linked ? change.fields.added_count : 0)) {
    if (field.is_static() && field.name() == assertions_disabled) {
      store_field(type.mirror, field, Value(change.desires_assertions ? 0 : 1));
    } else if (field.is_static() && is_assigned_by_initializer(field)) {
      warn(format("The added field {}.{} stays {}, since its class is not initialised again", type.external_name(),
                  field.name(), field.type == BasicType::reference ? "null" : "zero"));
    }
    if (field.info->constant_value_index == 0) continue;
    Result<Value> value = resolve_constant(thread, type, field.info->constant_value_index);
    value.ok() ? store_field(type.mirror, field, value.value()) : void(thread.take_exception());
  }
}

enum class Obstacle : uint8_t { none, redefined_meanwhile, linking };

Obstacle commit(Thread& thread, std::span<Change> changes, std::optional<Refusal>& refusal) {
  jit::CompilerPause no_compiling(thread);
  std::unique_lock hierarchy = lock_safely(thread, hierarchy_mutex());
  StoppedWorld world(thread);
  for (const Change& change : changes) {
    if (change.type.previous_version != change.other.previous_version) return Obstacle::redefined_meanwhile;
    if (is_linking_dynamic_constant(change.type)) return Obstacle::linking;
  }
  refusal = find_room(changes);
  if (refusal) return Obstacle::none;
  for (const Change& change : changes) bind_lambdas(thread, change);
  swap_classes(changes, world.threads());
  for (const Change& change : changes) clear_returning_fields(thread, change);
  for (const Change& change : changes) assign_added_constants(thread, change);
  update_reflection(thread, changes);
  return Obstacle::none;
}

std::optional<Refusal> prepare_all(Thread& thread, std::span<const NewClassFile> batch, std::vector<Change>& changes) {
  for (const NewClassFile& given : batch) {
    // The last file for a class is the one that counts.
    auto is_same_class = [&](const NewClassFile& later) { return later.type == given.type; };
    if (std::any_of(&given + 1, batch.data() + batch.size(), is_same_class)) continue;
    if (std::optional<Refusal> refusal = prepare(thread, given, changes)) return refusal->about(*given.type);
  }
  for (const Change& change : changes) {
    if (!is_redefinition_enhanced() || !may_be_another_anonymous_class(change, changes)) continue;
    return Refusal{JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED,
                   "anonymous classes were renumbered, so its objects could get another's code"}
        .about(change.type);
  }
  return std::nullopt;
}

}  // namespace

Refusal Refusal::about(const Class& type) const {
  return {error, format("Cannot redefine {}: {}", type.external_name(), reason)};
}

std::optional<Refusal> redefine_classes(Thread& thread, std::span<const NewClassFile> batch) {
  constexpr int64_t patience_millis = 5000;
  std::vector<Change> changes;
  std::optional<Refusal> refusal = prepare_all(thread, batch, changes);
  for (int64_t deadline = deadline_after_millis(patience_millis); !refusal;) {
    Obstacle obstacle = commit(thread, changes, refusal);
    if (obstacle == Obstacle::none) break;
    if (obstacle == Obstacle::redefined_meanwhile) return redefine_classes(thread, batch);
    if (os::monotonic_nanos() > deadline) {
      return Refusal{JVMTI_ERROR_INTERNAL, "a thread is still in the bootstrap method of a call site"}.about(
          *batch[0].type);
    }
    thread.sleep(thread.sleep_ticket(), deadline_after_millis(1));
  }
  return refusal;
}

}  // namespace carafe::redefinition
