// Breakpoints and watchpoints. No code is patched: a method that has a breakpoint, or an instruction that may use a
// watched field, is observed, and all other methods stay as they are.
//
// The lists change only while the world is stopped and nothing is being compiled.
#include <algorithm>

#include "base/hash_map.h"
#include "execution/compiled/code_cache.h"
#include "execution/interpreter/stopped_frame.h"
#include "execution/jit/compiler_pause.h"
#include "execution/jit/tiering.h"
#include "jni/functions.h"
#include "runtime/lifetime.h"
#include "runtime/resolution.h"
#include "runtime/threads.h"
#include "tooling/jvmti/classes.h"
#include "tooling/jvmti/debugging.h"
#include "tooling/jvmti/events.h"
#include "tooling/jvmti/idle_debugger.h"
#include "tooling/redefinition/redefinition.h"

namespace carafe::jvmti {
namespace {

struct Breakpoint {
  Environment* environment;
  uint32_t bci;
  bool operator==(const Breakpoint&) const = default;
};

struct Watchpoint {
  Environment* environment;
  const Field* field;
  jvmtiEvent event;
  bool operator==(const Watchpoint&) const = default;
};

HashMap<const Method*, std::vector<Breakpoint>>& breakpoints() {
  static HashMap<const Method*, std::vector<Breakpoint>> table;
  return table;
}

std::vector<Watchpoint> watchpoints;

jvmtiEvent event_for(Bytecode code) {
  bool reads = code == Bytecode::getfield || code == Bytecode::getstatic;
  return reads ? JVMTI_EVENT_FIELD_ACCESS : JVMTI_EVENT_FIELD_MODIFICATION;
}

bool may_use_watched_field(const Method& method, Instruction instruction) {
  if (!is_field_access(instruction.code())) return false;
  NameAndType member = method.holder->file.member(instruction.constant_index());
  return std::ranges::any_of(watchpoints, [&](const Watchpoint& watch) {
    return watch.event == event_for(instruction.code()) && watch.field->name() == member.name &&
           watch.field->descriptor() == member.descriptor;
  });
}

// Returns whether compiled code may have the method in it, and must not.
bool update_method(Method& method) {
  bool is_observed = has_stopping_points(method);
  MethodState* state = method.state;
  bool was_observed = state && state->observing_tables != 0;
  if (state) state->observing_tables = is_observed ? observing_tables_offset : 0;
  // The policy has given up on it meanwhile.
  if (was_observed && !is_observed) state->calls_left = state->loops_left = 0;
  return is_observed && !was_observed;
}

// Makes the change, which concerns that method or with null any.
jvmtiError change_points(Thread& thread, Method* method, FunctionRef<jvmtiError()> change) {
  wake_debugger(thread);
  jit::CompilerPause no_compiling(thread);
  StoppedWorld world(thread);
  TRY_JVMTI(change());
  std::vector<const Class*> holders;
  auto update = [&](Method& each) {
    if (update_method(each)) holders.push_back(each.holder);
  };
  if (method) update(*method);
  for (Class* type : method ? std::vector<Class*>() : loaded_classes()) std::ranges::for_each(type->methods, update);
  if (holders.empty()) return ok;
  jit::discard_code(
      [&](InstalledCode& code) {
        return std::ranges::any_of(holders, [&](const Class* holder) { return code.may_rely_on(*holder); });
      },
      "a debugger stops in it");
  return ok;
}

void clear_breakpoints_in(Class& type) {
  for (Method& method : type.methods) {
    if (breakpoints().erase(&method) != 0) update_method(method);
  }
}

bool is_instruction(const Method& method, jlocation location) {
  for (Instruction instruction : Instructions(method.has_code() ? method.code().instructions() : Bytes())) {
    if (instruction.bci() == location) return true;
  }
  return false;
}

jvmtiError set_breakpoint(Call call, Method& given, jlocation location) {
  Method& method = redefinition::successor_of(given);
  return change_points(call.thread, &method, [&] {
    if (!is_instruction(method, location)) return JVMTI_ERROR_INVALID_LOCATION;
    redefinition::redefinition_listener = clear_breakpoints_in;
    if (!breakpoints().contains(&method))
      method.holder->lifetime->when_unloaded([&method] { breakpoints().erase(&method); });
    std::vector<Breakpoint>& points = breakpoints()[&method];
    Breakpoint point{&call.environment, static_cast<uint32_t>(location)};
    if (std::ranges::count(points, point) != 0) return JVMTI_ERROR_DUPLICATE;
    points.push_back(point);
    return ok;
  });
}

jvmtiError clear_breakpoint(Call call, Method& given, jlocation location) {
  Method& method = redefinition::successor_of(given);
  return change_points(call.thread, &method, [&] {
    if (!is_instruction(method, location)) return JVMTI_ERROR_INVALID_LOCATION;
    auto found = breakpoints().find(&method);
    Breakpoint point{&call.environment, static_cast<uint32_t>(location)};
    return found != breakpoints().end() && std::erase(found.value(), point) != 0 ? ok : JVMTI_ERROR_NOT_FOUND;
  });
}

// `value` is what is about to be stored, for a modification.
void post_watchpoints(Thread& thread, const Field& field, jvmtiEvent event, Ref<Object> object, Value value) {
  auto is_hit = [&](const Watchpoint& watch) { return watch.field == &field && watch.event == event; };
  std::optional<Activation> frame =
      std::ranges::any_of(watchpoints, is_hit) ? Activation::at_depth(thread, 0) : std::nullopt;
  if (!frame) return;
  Posting posting(thread);
  jobject subject = field.is_static() ? nullptr : posting.local(object);
  jvalue stored = event == JVMTI_EVENT_FIELD_MODIFICATION ? to_jvalue(thread, field.type, value) : jvalue{};
  for (const Watchpoint& watch : std::vector(watchpoints)) {
    if (!is_hit(watch)) continue;
    posting.post_to(*watch.environment, event, posting.self(), id_of(*frame->method), jlocation{frame->bci},
                    posting.local(*field.holder), subject, id_of(field), field.descriptor()[0], stored);
  }
}

void post_native_use(JNIEnv* env, jobject object, jfieldID id, jvmtiEvent event, FunctionRef<Value()> value) {
  Thread& thread = Thread::of(env);
  RunningRegion running(thread);
  post_watchpoints(thread, *reinterpret_cast<Field*>(id), event, resolve_handle(object), value());
}

template <auto getter, typename T, typename Subject>
T get_watched(JNIEnv* env, Subject object, jfieldID field) {
  post_native_use(env, object, field, JVMTI_EVENT_FIELD_ACCESS, [] { return Value{0}; });
  return (jni_table().*getter)(env, object, field);
}

template <auto setter, typename T, typename Subject>
void set_watched(JNIEnv* env, Subject object, jfieldID field, T value) {
  post_native_use(env, object, field, JVMTI_EVENT_FIELD_MODIFICATION, [&]() -> Value {
    if constexpr (std::is_same_v<T, jobject>) {
      return resolve_handle(value);
    } else {
      return value;
    }
  });
  (jni_table().*setter)(env, object, field, value);
}

// JNI's own functions have no test for watchpoints, so threads get others once there is one.
void watch_native_code(const Thread& thread) {
  static JniTable table;
  if (table.GetVersion) return;
  table = *static_cast<const JniTable*>(thread.jni_functions);
#define X(Name, T)                                                                          \
  table.Get##Name##Field = get_watched<&JniTable::Get##Name##Field, T, jobject>;            \
  table.GetStatic##Name##Field = get_watched<&JniTable::GetStatic##Name##Field, T, jclass>; \
  table.Set##Name##Field = set_watched<&JniTable::Set##Name##Field, T, jobject>;            \
  table.SetStatic##Name##Field = set_watched<&JniTable::SetStatic##Name##Field, T, jclass>;
  JNI_PRIMITIVE_TYPES(X)
  X(Object, jobject)
#undef X
  ThreadList::set_jni_functions(&table);
}

template <jvmtiEvent event>
jvmtiError set_watchpoint(Call call, Class&, Field& field) {
  return change_points(call.thread, nullptr, [&] {
    Watchpoint watch{&call.environment, &field, event};
    if (std::ranges::count(watchpoints, watch) != 0) return JVMTI_ERROR_DUPLICATE;
    watchpoints.push_back(watch);
    field.holder->lifetime->when_unloaded([watch] { std::erase(watchpoints, watch); });
    watch_native_code(call.thread);
    return ok;
  });
}

template <jvmtiEvent event>
jvmtiError clear_watchpoint(Call call, Class&, Field& field) {
  return change_points(call.thread, nullptr, [&] {
    return std::erase(watchpoints, Watchpoint{&call.environment, &field, event}) != 0 ? ok : JVMTI_ERROR_NOT_FOUND;
  });
}

}  // namespace

bool has_stopping_points(const Method& method) {
  if (auto found = breakpoints().find(&method); found != breakpoints().end() && !found->second.empty()) return true;
  if (watchpoints.empty() || !method.has_code()) return false;
  for (Instruction instruction : Instructions(method.code().instructions())) {
    if (may_use_watched_field(method, instruction)) return true;
  }
  return false;
}

void post_breakpoint(Thread& thread, Method& method, uint32_t bci) {
  auto found = breakpoints().find(&method);
  if (found == breakpoints().end() || std::ranges::count(found->second, bci, &Breakpoint::bci) == 0) return;
  Posting posting(thread);
  for (const Breakpoint& point : std::vector(found->second)) {
    if (point.bci != bci) continue;
    posting.post_to(*point.environment, JVMTI_EVENT_BREAKPOINT, posting.self(), id_of(method), jlocation{bci});
  }
}

void post_field_use(Thread& thread, const StoppedFrame& frame) {
  if (watchpoints.empty()) return;
  Instruction instruction = frame.bytecode();
  if (!may_use_watched_field(frame.method(), instruction)) return;
  Bytecode code = instruction.code();
  Field* field = resolve_field(thread, frame.method(), instruction.constant_index(), code).value_or(nullptr);
  // The instruction will throw it again.
  thread.take_exception();
  if (!field) return;
  Ref<Object> object;
  if (!field->is_static())
    object = frame.operand(code == Bytecode::putfield ? slots_of(field->type) : 0).as<Ref<Object>>();
  Value stored = event_for(code) == JVMTI_EVENT_FIELD_MODIFICATION ? frame.operand(0) : Value{0};
  if (object || field->is_static()) post_watchpoints(thread, *field, event_for(code), object, stored);
}

void clear_stopping_points(Call call) {
  if (!debugger || (breakpoints().empty() && watchpoints.empty())) return;
  auto is_own = [&](const auto& point) { return point.environment == &call.environment; };
  change_points(call.thread, nullptr, [&] {
    for (auto row = breakpoints().begin(); row != breakpoints().end(); ++row) std::erase_if(row.value(), is_own);
    std::erase_if(watchpoints, is_own);
    return ok;
  });
}

void add_stopping_point_functions(Table& table) {
  constexpr jvmtiEvent access = JVMTI_EVENT_FIELD_ACCESS;
  constexpr jvmtiEvent modification = JVMTI_EVENT_FIELD_MODIFICATION;
  table.SetBreakpoint = entry<set_breakpoint, live, Can::breakpoint_events>;
  table.ClearBreakpoint = entry<clear_breakpoint, live, Can::breakpoint_events>;
  table.SetFieldAccessWatch = entry<set_watchpoint<access>, live, Can::field_access_events>;
  table.ClearFieldAccessWatch = entry<clear_watchpoint<access>, live, Can::field_access_events>;
  table.SetFieldModificationWatch = entry<set_watchpoint<modification>, live, Can::field_modification_events>;
  table.ClearFieldModificationWatch = entry<clear_watchpoint<modification>, live, Can::field_modification_events>;
}

}  // namespace carafe::jvmti
