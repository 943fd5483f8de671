// The pause of a redefinition.
//
// A method whose code is the same keeps its MethodState and its frames. A changed one gives both to its obsolete copy.
// If the class gains or loses methods, the old array goes to the obsolete version, where each Method passes calls on to
// its successor. One that has none runs its old code for those who still name it.
#include <algorithm>

#include "base/hash_map.h"
#include "execution/compiled/code_cache.h"
#include "execution/forwarding.h"
#include "execution/frame.h"
#include "execution/interpreter/quick_code.h"
#include "execution/jit/tiering.h"
#include "runtime/class_creation.h"
#include "runtime/engine.h"
#include "runtime/events.h"
#include "runtime/lifetime.h"
#include "runtime/resolved_constants.h"
#include "tooling/redefinition/change.h"
#include "warm/classes/identity.h"

namespace carafe::redefinition {
namespace {

struct RedefinedMirror : ClassMirror {
  JAVA_FIELD(int32_t, redefinition_count, "classRedefinedCount");
};

// Where the frames of each Method are to go.
using FrameMoves = HashMap<Method*, Method*>;

void make_obsolete_version(Change& change) {
  Class& old = change.other = change.type;
  old.is_obsolete = true;
  // Its code runs only if the class has got that far, and nobody must initialise it a second time.
  old.state = ClassState::initialized;
  old.initializing_thread = nullptr;
}

// Gives the class and its obsolete version an array each, with the members copied, and returns the one that was in use.
template <typename M, typename Info>
std::span<M> split_members(Change& change, std::span<M> Class::* members, const MemberChanges& changes,
                           std::span<const Info> infos) {
  Class& type = change.type;
  std::span<M> before = type.*members;
  (changes.changes_set() ? type : change.other).*members = type.lifetime->make_array<M>(infos.size());
  for (size_t i = 0; i < before.size(); i++) {
    M member = before[i];
    (change.other.*members)[i] = member;
    (change.other.*members)[i].holder = &change.other;
    if (changes.new_places[i] != MemberChanges::removed) (type.*members)[changes.new_places[i]] = member;
  }
  for (size_t place = 0; place < infos.size(); place++) {
    (type.*members)[place].holder = &type;
    (type.*members)[place].info = &infos[place];
  }
  return before;
}

void install_file(Change& change) {
  Class& type = change.type;
  type.previous_version = &change.other;
  type.version++;
  type.file = change.file;
  start_resolving(type);
  type.source_modifiers = 0;
  type.origin = ClassOrigin::file;
  type.content_digest = {};
  // The warm cache names a member by its place, which here depends on the versions before.
  Hasher identity;
  identity.add(content_digest(type));
  for (const MethodInfo& method : type.file.methods) identity.add(method.attributes);
  for (const FieldInfo& field : type.file.fields) identity.add(field.attributes);
  type.content_digest = identity.finish();
}

void swap_fields(Change& change) {
  split_members(change, &Class::fields, change.fields, change.file.fields);
  for (size_t i = 0; Field& added : change.type.fields.last(change.fields.added_count)) {
    added.type = basic_type_of(added.descriptor()[0]);
    added.offset = change.added_offsets[i++];
  }
}

void set_up_added_method(Method& method) {
  method.dispatch_index = Method::not_dispatched;
  describe_arguments(method);
  engine->link(method);
  if (!method.is_native() || !observer) return;
  // An agent that wraps a native method renames it, and it stays bound.
  Method* before =
      method.holder->previous_version->find_declared_method(observer->unprefixed_name(method), method.descriptor());
  if (before) method.native_code = before->native_code;
}

// Returns the one of the two in which the old frames go on.
Method& swap_method(Method& obsolete, Method* successor) {
  bool is_same = successor && obsolete.is_native() == successor->is_native() &&
                 have_same_code(obsolete.holder->file, *obsolete.info, successor->holder->file, *successor->info);
  Method& runs_frames = is_same ? *successor : obsolete;
  MethodState* state = std::exchange(obsolete.state, nullptr);
  engine->link(obsolete);
  if (successor) {
    successor->state = nullptr;
    if (!is_same) successor->native_code = nullptr;
    engine->link(*successor);
  }
  if (!state) return runs_frames;
  runs_frames.state = state;
  state->method = &runs_frames;
  state->jit_record = nullptr;
  // The compiler looks up what an instruction means in the new constant pool, so it must be resolved there again.
  if (is_same) forget_resolutions(*state);
  return runs_frames;
}

void swap_methods(Change& change, FrameMoves& moves) {
  for (Method& method : change.type.methods) jit::forget_record(method);
  std::span<Method> before = split_members(change, &Class::methods, change.methods, change.file.methods);
  for (Method& added : change.type.methods.last(change.methods.added_count)) set_up_added_method(added);
  for (size_t i = 0; i < before.size(); i++) {
    int place = change.methods.new_places[i];
    Method* successor = place == MemberChanges::removed ? nullptr : &change.type.methods[place];
    moves[&before[i]] = &swap_method(change.other.methods[i], successor);
    if (!successor || !change.methods.changes_set()) continue;
    before[i].is_overridden = true;
    forward_calls(before[i], *successor);
  }
}

void note_in_subtype(Class& type) {
  type.fingerprint = {};
  if (!type.mirror) return;
  // The class library then reflects the members anew.
  auto mirror = type.mirror.as<RedefinedMirror>();
  mirror->set_redefinition_count(mirror->redefinition_count() + 1);
}

// A lambda that was made before its body was removed goes on working.
bool may_mean_another_now(const Change& change, const Class& user, size_t index) {
  ConstantTag tag = user.file.tag(index);
  if (tag != ConstantTag::field && tag != ConstantTag::method && tag != ConstantTag::interface_method) return false;
  auto [name, descriptor] = user.file.member(index);
  auto declares = [&](const Class& type) {
    return tag == ConstantTag::field ? type.find_declared_field(name, descriptor) != nullptr
                                     : type.find_declared_method(name, descriptor) != nullptr;
  };
  return !user.is_hidden && (declares(change.type) || declares(change.other));
}

void forget_references_to_members(const Change& change, Class& user) {
  if (user.loader->is_bootstrap() && !change.type.loader->is_bootstrap()) return;
  bool has_any = false;
  for (size_t index = 0; index < user.file.constant_count(); index++) {
    if (!was_asked_for(user, index) || !may_mean_another_now(change, user, index)) continue;
    forget_outcomes(user, index);
    has_any = true;
  }
  for (Method& method : has_any ? user.methods : std::span<Method>()) {
    if (method.state) forget_resolutions(*method.state);
  }
}

bool changes_members(const Change& change) {
  auto has_same_flags = [](const Field& one, const Field& other) { return one.access() == other.access(); };
  return change.methods.changes_set() || change.fields.changes_set() ||
         !std::ranges::equal(change.type.fields, change.other.fields, has_same_flags);
}

void update_other_classes(const Change& change) {
  if (change.methods.changes_set()) update_dispatch_tables(change);
  bool forgets = changes_members(change);
  for (Class* type : registered_classes()) {
    if (type->is_unloaded) continue;
    if (type->is_subtype_of(change.type)) note_in_subtype(*type);
    if (forgets && type->has_class_file() && type->resolved) forget_references_to_members(change, *type);
  }
}

// Code that never saw the class may have resolved or selected a member that an added one now hides or overrides.
bool is_invalidated_by(const Change& change, const InstalledCode& code) {
  auto is_virtual = [](const MethodInfo& method) { return (method.access & (acc_private | acc_static)) == 0; };
  return code.may_rely_on(change.type) ||
         std::ranges::any_of(change.file.methods.last(change.methods.added_count), is_virtual) ||
         (change.methods.added_count + change.fields.added_count != 0 && change.type.first_subclass);
}

void move_frames(const FrameMoves& moves, std::span<Thread* const> threads) {
  auto moved = [&](Method* method) {
    auto found = moves.find(method);
    return found == moves.end() ? method : found->second;
  };
  for (InstalledCode* code : InstalledCode::all()) {
    if (!code->is_valid()) code->replace_methods(moved);
  }
  for (Thread* thread : threads) {
    for (FrameWalker walker{*thread}; !walker.is_done(); walker.advance()) {
      const Frame& frame = walker.frame();
      if (!frame.is(ExitKind::native_from_interpreted) && !frame.is(ExitKind::native_from_compiled)) continue;
      frame.at<Method*>(exit_method_offset) = moved(&frame.exit_method());
    }
  }
}

}  // namespace

Method& successor_of(Method& method) {
  Method* successor = forwarding_target(method);
  return successor ? successor_of(*successor) : method;
}

void swap_classes(std::span<Change> changes, std::span<Thread* const> threads) {
  jit::discard_code(
      [&](InstalledCode& code) {
        return std::ranges::any_of(changes, [&](const Change& change) { return is_invalidated_by(change, code); });
      },
      "a class was redefined");
  FrameMoves moves;
  for (Change& change : changes) {
    if (redefinition_listener) redefinition_listener(change.type);
    make_obsolete_version(change);
    install_file(change);
    swap_fields(change);
    swap_methods(change, moves);
  }
  for (const Change& change : changes) update_other_classes(change);
  move_frames(moves, threads);
}

}  // namespace carafe::redefinition
