// The functions that read a thread's frames and change them.
#include <algorithm>

#include "classfile/instruction.h"
#include "runtime/backtrace.h"
#include "runtime/class_loading.h"
#include "runtime/continuations.h"
#include "tooling/jvmti/debugging.h"
#include "tooling/jvmti/idle_debugger.h"
#include "tooling/jvmti/members.h"
#include "tooling/jvmti/threads.h"

namespace carafe::jvmti {
namespace {

jvmtiFrameInfo describe(CodePosition position) {
  return {.method = id_of(*position.method), .location = position.method->is_native() ? -1 : jlocation{position.bci}};
}

jvmtiError get_stack_trace(Call call, JavaThread target, jint start, jint capacity, jvmtiFrameInfo& buffer,
                           jint& count) {
  if (capacity < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  return with_live_thread(call, target, [&](const LiveThread& thread) {
    std::vector<CodePosition> frames = thread.frames(start < 0 ? SIZE_MAX : size_t{0} + start + capacity + 1);
    int64_t first = start < 0 ? std::ssize(frames) + start : start;
    if (first < 0 || (start > 0 && first >= std::ssize(frames))) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
    count = static_cast<jint>(std::min<int64_t>(capacity, std::ssize(frames) - first));
    std::transform(frames.begin() + first, frames.begin() + first + count, &buffer, describe);
    return ok;
  });
}

// The records and their frames are one piece of memory. The world is stopped.
jvmtiStackInfo* describe_stacks(Call call, std::span<const Ref<ThreadObject>> threads, jint limit) {
  std::vector<std::vector<CodePosition>> stacks;
  size_t size = threads.size() * sizeof(jvmtiStackInfo);
  for (Ref<ThreadObject> object : threads) {
    std::optional<LiveThread> thread = LiveThread::of(call.thread, object);
    stacks.push_back(thread ? thread->frames(limit) : std::vector<CodePosition>());
    size += stacks.back().size() * sizeof(jvmtiFrameInfo);
  }
  auto* records = reinterpret_cast<jvmtiStackInfo*>(allocate_for_agent<char>(size));
  auto* frames = reinterpret_cast<jvmtiFrameInfo*>(records + threads.size());
  for (size_t i = 0; i < threads.size(); i++) {
    records[i] = {.thread = call.local(threads[i]),
                  .state = state_of_thread(call.thread, threads[i]),
                  .frame_buffer = frames,
                  .frame_count = static_cast<jint>(stacks[i].size())};
    frames = std::transform(stacks[i].begin(), stacks[i].end(), frames, describe);
  }
  return records;
}

jvmtiError get_all_stack_traces(Call call, jint limit, jvmtiStackInfo*& records, jint& count) {
  if (limit < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  StoppedWorld world(call.thread);
  std::vector<Ref<ThreadObject>> threads = platform_threads();
  count = static_cast<jint>(threads.size());
  records = describe_stacks(call, threads, limit);
  return ok;
}

jvmtiError get_listed_stack_traces(Call call, jint count, const jthread& first, jint limit, jvmtiStackInfo*& records) {
  if (count < 0 || limit < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  StoppedWorld world(call.thread);
  std::vector<Ref<ThreadObject>> threads;
  for (jthread handle : std::span(&first, count)) {
    if (!ThreadObject::java_class.has_instance(resolve_handle(handle))) return JVMTI_ERROR_INVALID_THREAD;
    threads.push_back(resolve_handle<ThreadObject>(handle));
  }
  records = describe_stacks(call, threads, limit);
  return ok;
}

jvmtiError get_frame_count(Call call, JavaThread target, jint& count) {
  return with_live_thread(call, target, [&](const LiveThread& thread) {
    count = static_cast<jint>(thread.frames().size());
    return ok;
  });
}

jvmtiError get_frame_location(Call call, JavaThread target, jint depth, jmethodID& method, jlocation& location) {
  if (depth < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  return with_live_thread(call, target, [&](const LiveThread& thread) {
    std::vector<CodePosition> frames = thread.frames(size_t{1} + depth);
    if (std::cmp_less_equal(frames.size(), depth)) return JVMTI_ERROR_NO_MORE_FRAMES;
    method = describe(frames.back()).method;
    location = describe(frames.back()).location;
    return ok;
  });
}

struct FrameInPause {
  Thread& thread;
  Activation activation;
  uint32_t height;
};

// Afterwards the thread is observed if it has to be.
jvmtiError with_any_frame(Call call, JavaThread target, jint depth, FunctionRef<jvmtiError(const FrameInPause&)> use) {
  if (depth < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  return with_live_thread(call, target, [&](const LiveThread& thread) {
    size_t count = thread.frames().size();
    if (std::cmp_greater_equal(depth, count)) return JVMTI_ERROR_NO_MORE_FRAMES;
    if (!thread.is_running()) return JVMTI_ERROR_OPAQUE_FRAME;
    StoppedWorld world(call.thread);
    TRY_JVMTI(use({*thread.host, *Activation::at_depth(*thread.host, depth), static_cast<uint32_t>(count - depth)}));
    update_observation(*thread.host);
    return ok;
  });
}

// For a frame that is not native.
jvmtiError with_frame(Call call, JavaThread target, jint depth, FunctionRef<jvmtiError(const FrameInPause&)> use) {
  return with_any_frame(call, target, depth, [&](const FrameInPause& frame) {
    return frame.activation.method->is_native() ? JVMTI_ERROR_OPAQUE_FRAME : use(frame);
  });
}

jvmtiError check_held_still(Call call, JavaThread target) {
  return with_live_thread(call, target, [&](const LiveThread& thread) {
    return thread.host == &call.thread || thread.is_suspended() ? ok : JVMTI_ERROR_THREAD_NOT_SUSPENDED;
  });
}

jvmtiError clear_frame_pops(Call call, JavaThread target) {
  TRY_JVMTI(check_held_still(call, target));
  StoppedWorld world(call.thread);
  return with_record(call.thread, target.get(),
                     [&](ThreadRecord& record) { record.view(call.environment).frame_pops.clear(); });
}

jvmtiError notify_frame_pop(Call call, JavaThread target, jint depth) {
  TRY_JVMTI(check_held_still(call, target));
  return with_frame(call, target, depth, [&](const FrameInPause& frame) {
    ThreadRecord::of(frame.thread).view(call.environment).frame_pops.push_back(frame.height);
    return ok;
  });
}

BasicType computational_type(BasicType type) {
  return type != BasicType::void_ && size_of(type) < size_of(BasicType::int_) ? BasicType::int_ : type;
}

// No class is loaded for this: a value cannot be an instance of one that is not.
bool is_assignable(Ref<Object> value, std::string_view descriptor, const Class& accessor) {
  if (!value) return true;
  std::string_view name = class_name_of(descriptor);
  if (const Class* type = find_loaded_class(*accessor.loader, name)) return value->is_instance_of(*type);
  return std::ranges::any_of(registered_classes(), [&](const Class* type) {
    return type->mirror && type->name == name && value->is_instance_of(*type);
  });
}

// `stored` is the reference that is to be put there, if any.
jvmtiError check_slot(const Activation& frame, jint slot, BasicType type, Ref<Object> stored = nullptr) {
  if (slot < 0 || slot + slots_of(type) > frame.method->code().max_locals()) return JVMTI_ERROR_INVALID_SLOT;
  if (std::optional<std::vector<LocalVariable>> variables = local_variables_of(*frame.method)) {
    auto variable = std::ranges::find_if(*variables, [&](const LocalVariable& each) {
      return each.slot == slot && frame.bci >= each.start && frame.bci <= uint32_t{each.start} + each.length;
    });
    if (variable == variables->end()) return JVMTI_ERROR_INVALID_SLOT;
    if (computational_type(basic_type_of(variable->descriptor[0])) != type) return JVMTI_ERROR_TYPE_MISMATCH;
    if (!is_assignable(stored, variable->descriptor, *frame.method->holder)) return JVMTI_ERROR_TYPE_MISMATCH;
  }
  std::vector<bool> references = frame.reference_locals();
  bool holds_reference = references[slot] || references[slot + slots_of(type) - 1];
  return holds_reference == (type == BasicType::reference) ? ok : JVMTI_ERROR_TYPE_MISMATCH;
}

// A long or a double is wholly in its second slot.
uint16_t slot_of_value(jint slot, BasicType type) { return slot + slots_of(type) - 1; }

const LocalChange* pending_change(const FrameInPause& frame, uint16_t slot) {
  const LocalChange* last = nullptr;
  for (const LocalChange& change : DebugState::of(frame.thread).local_changes) {
    if (change.height == frame.height && change.slot == slot) last = &change;
  }
  return last;
}

jvmtiError read_running(Call call, const FrameInPause& frame, uint16_t slot, BasicType type, Value& result) {
  if (const LocalChange* change = pending_change(frame, slot)) {
    result = change->value.get();
    return ok;
  }
  if (is_dropped(frame.activation, slot, type)) return JVMTI_ERROR_INVALID_SLOT;
  result = read_local(call.thread, frame.thread, frame.activation, slot).value_or(0);
  return call.thread.pending_exception ? JVMTI_ERROR_OUT_OF_MEMORY : ok;
}

jvmtiError read_parked(const LiveThread& thread, jint depth, uint16_t slot, BasicType type,
                       FunctionRef<jvmtiError(const Activation&)> check, Value& result) {
  jvmtiError error = JVMTI_ERROR_NO_MORE_FRAMES;
  Activation::for_each_parked(thread.object.as<VirtualThread>()->continuation()->chunk(), [&](const Activation& frame) {
    if (depth-- != 0) return true;
    error = check(frame);
    if (error == ok && is_dropped(frame, slot, type)) error = JVMTI_ERROR_INVALID_SLOT;
    std::optional<Value> value = error == ok ? frame.local(slot) : Value{0};
    result = value.value_or(0);
    if (!value) error = JVMTI_ERROR_OPAQUE_FRAME;
    return false;
  });
  return error;
}

template <typename T, BasicType type>
jvmtiError give_local(Call call, JavaThread target, jint depth, uint16_t slot,
                      FunctionRef<jvmtiError(const Activation&)> check, T& result) {
  return with_live_thread(call, target, [&](const LiveThread& thread) {
    Value value = 0;
    auto read = [&](const FrameInPause& frame) {
      TRY_JVMTI(check(frame.activation));
      return read_running(call, frame, slot, type, value);
    };
    TRY_JVMTI(thread.host ? with_any_frame(call, target, depth, read)
                          : read_parked(thread, depth, slot, type, check, value));
    if constexpr (std::is_same_v<T, jobject>) {
      result = call.local(value.as<Ref<Object>>());
    } else {
      result = value.as<T>();
    }
    return ok;
  });
}

template <typename T, BasicType type>
jvmtiError get_local(Call call, JavaThread target, jint depth, jint slot, T& result) {
  auto check = [&](const Activation& frame) {
    return frame.method->is_native() ? JVMTI_ERROR_OPAQUE_FRAME : check_slot(frame, slot, type);
  };
  return give_local<T, type>(call, target, depth, slot_of_value(slot, type), check, result);
}

jvmtiError get_receiver(Call call, JavaThread target, jint depth, jobject& result) {
  auto check = [](const Activation& frame) {
    bool has_receiver = !frame.method->is_static() && (frame.method->is_native() || frame.reference_locals()[0]);
    return has_receiver ? ok : JVMTI_ERROR_INVALID_SLOT;
  };
  return give_local<jobject, BasicType::reference>(call, target, depth, 0, check, result);
}

Value value_of(MaybeNull object) { return object.get(); }
Value value_of(auto number) { return number; }

template <typename T, BasicType type>
jvmtiError set_local(Call call, JavaThread target, jint depth, jint slot, T given) {
  constexpr bool is_reference = type == BasicType::reference;
  return with_frame(call, target, depth, [&](const FrameInPause& frame) {
    Value value = value_of(given);
    TRY_JVMTI(check_slot(frame.activation, slot, type, is_reference ? value.as<Ref<Object>>() : nullptr));
    std::vector<LocalChange>& changes = DebugState::of(frame.thread).local_changes;
    if (frame.activation.is_interpreted() && changes.empty()) {
      frame.activation.set_local(slot_of_value(slot, type), value);
    } else {
      changes.push_back({frame.height, slot_of_value(slot, type), KeptValue(value, is_reference)});
    }
    return ok;
  });
}

jvmtiError request(const FrameInPause& frame, FrameChange::Kind kind, std::optional<KeptValue> value) {
  std::optional<FrameChange>& change = DebugState::of(frame.thread).frame_change;
  if (change) return JVMTI_ERROR_INTERNAL;
  change.emplace(FrameChange{.kind = kind, .height = frame.height});
  if (value) change->values.push_back(std::move(*value));
  return ok;
}

// A method handle's linker passes on less than its caller gave it.
bool has_all_operands_of_call(const Activation& callee, const Activation& caller) {
  Instruction call(caller.method->code().instructions(), caller.bci);
  bool has_receiver = call.code() != Bytecode::invokestatic && call.code() != Bytecode::invokedynamic;
  std::string_view descriptor = caller.method->holder->file.member(call.constant_index()).descriptor;
  return parameter_slots(descriptor) + (has_receiver ? 1 : 0) <= callee.method->argument_slots;
}

bool has_dropped_argument(const FrameInPause& frame) {
  const Method& method = *frame.activation.method;
  jint next = 0;
  auto lacks_next = [&](BasicType type) {
    const uint16_t slot = slot_of_value(std::exchange(next, next + slots_of(type)), type);
    return !pending_change(frame, slot) && is_dropped(frame.activation, slot, type);
  };
  if (!method.is_static() && lacks_next(BasicType::reference)) return true;
  for (std::string_view parameter : Parameters(method.descriptor())) {
    if (lacks_next(basic_type_of(parameter[0]))) return true;
  }
  return false;
}

jvmtiError pop_frame(Call call, Handle<ThreadObject> target) {
  TRY_JVMTI(check_held_still(call, {target}));
  return with_frame(call, {target}, 0, [&](const FrameInPause& frame) {
    if (frame.height == 1) return JVMTI_ERROR_NO_MORE_FRAMES;
    if (!frame.activation.has_java_caller() || has_dropped_argument(frame) ||
        !has_all_operands_of_call(frame.activation, *Activation::at_depth(frame.thread, 1))) {
      return JVMTI_ERROR_OPAQUE_FRAME;
    }
    return request(frame, FrameChange::Kind::pop, std::nullopt);
  });
}

Value narrowed(Value value, BasicType type) {
  switch (type) {
    case BasicType::boolean: return value.as<int32_t>() & 1;
    case BasicType::byte: return value.as<int8_t>();
    case BasicType::char_: return value.as<uint16_t>();
    case BasicType::short_: return value.as<int16_t>();
    default: return value;
  }
}

template <typename T, BasicType type>
jvmtiError return_early(Call call, JavaThread target, T given) {
  constexpr bool is_reference = type == BasicType::reference;
  TRY_JVMTI(check_held_still(call, target));
  return with_frame(call, target, 0, [&](const FrameInPause& frame) {
    const Method& method = *frame.activation.method;
    Value value = narrowed(value_of(given), method.result_type);
    if (computational_type(method.result_type) != type ||
        (is_reference && !is_assignable(value.as<Ref<Object>>(), result_of(method.descriptor()), *method.holder))) {
      return JVMTI_ERROR_TYPE_MISMATCH;
    }
    return request(frame, FrameChange::Kind::return_early, KeptValue(value, is_reference));
  });
}

jvmtiError return_nothing_early(Call call, JavaThread target) {
  return return_early<jint, BasicType::void_>(call, target, 0);
}

}  // namespace

void add_frame_functions(Table& table) {
  table.GetStackTrace = entry<get_stack_trace>;
  table.GetAllStackTraces = entry<get_all_stack_traces>;
  table.GetThreadListStackTraces = entry<get_listed_stack_traces>;
  table.GetFrameCount = entry<get_frame_count>;
  table.GetFrameLocation = entry<get_frame_location>;
  table.NotifyFramePop = entry<notify_frame_pop, live, Can::frame_pop_events>;
  later_entry<jvmtiError (*)(jvmtiEnv*, jthread)>(table, 67) = entry<clear_frame_pops, live, Can::frame_pop_events>;
  table.PopFrame = entry<pop_frame, live, Can::pop_frame>;
  table.GetLocalInstance = entry<get_receiver, live, Can::access_local_variables>;
  table.ForceEarlyReturnVoid = entry<return_nothing_early, live, Can::force_early_return>;
#define X(Name, Read, Given, type)                                                                    \
  table.GetLocal##Name = entry<get_local<Read, BasicType::type>, live, Can::access_local_variables>;  \
  table.SetLocal##Name = entry<set_local<Given, BasicType::type>, live, Can::access_local_variables>; \
  table.ForceEarlyReturn##Name = entry<return_early<Given, BasicType::type>, live, Can::force_early_return>;
  X(Object, jobject, MaybeNull, reference)
  X(Int, jint, jint, int_)
  X(Long, jlong, jlong, long_)
  X(Float, jfloat, jfloat, float_)
  X(Double, jdouble, jdouble, double_)
#undef X
}

}  // namespace carafe::jvmti
