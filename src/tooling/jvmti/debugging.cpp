// What an observed thread does at each instruction, call and exception.
#include "tooling/jvmti/debugging.h"

#include <algorithm>

#include "base/flags.h"
#include "execution/compiled/compiled_frame.h"
#include "execution/interpreter/stopped_frame.h"
#include "execution/jit/compiler_pause.h"
#include "execution/jit/directives.h"
#include "execution/jit/tiering.h"
#include "execution/stack_walk.h"
#include "execution/unwinder.h"
#include "runtime/backtrace.h"
#include "runtime/bytecode_errors.h"
#include "runtime/continuations.h"
#include "runtime/threads.h"
#include "tooling/jvmti/events.h"
#include "tooling/jvmti/idle_debugger.h"
#include "tooling/jvmti/threads.h"

namespace carafe::jvmti {
namespace {

bool is_enabled(Thread& thread, jvmtiEvent event) { return (enabled_events(&thread) & bit_of(event)) != 0; }

// The carrier runs the class library's code for mounting a virtual thread, or for unmounting it.
bool is_between_threads(Thread& thread) {
  return ThreadRecord::own(thread).guest && !(thread.continuation && thread.runs_virtual_thread());
}

// The compiler leaves out their calls of the VM.
bool moves_virtual_threads(const Method& method) {
  return method.holder->name == VirtualThread::java_class.name() &&
         (method.name() == "mount" || method.name() == "unmount");
}

bool awaits_frame_pop(Thread& thread) {
  for (ThreadView* view = ThreadRecord::of(thread).views; view; view = view->next) {
    if (!view->frame_pops.empty()) return true;
  }
  return false;
}

bool needs_observing(Thread& thread) {
  const DebugState& state = DebugState::of(thread);
  return (enabled_events(&thread) & needs_every_instruction) != 0 || awaits_frame_pop(thread) || state.frame_change ||
         !state.local_changes.empty();
}

void invalidate_frames_of(Thread& thread) {
  std::vector<InstalledCode*> running;
  for (FrameWalker walker{thread}; !walker.is_done(); walker.advance()) {
    if (walker.frame().is(CodeKind::compiled)) running.push_back(&compiled_frame_of(walker.frame()).code());
  }
  if (running.empty()) return;
  StoppedWorld world(*Thread::current());
  jit::discard_code([&](InstalledCode& code) { return std::ranges::count(running, &code) != 0; },
                    "a debugger needs its frame");
}

// A thread may end its own observation without a pause.
void end_observation_if_idle(Thread& thread) {
  if (thread.observing_tables != 0 && !needs_observing(thread)) update_observation(thread);
}

Method& newest_method(Thread& thread) { return *Activation::at_depth(thread, 0)->method; }

// Without a result, the method is left by an exception.
void post_method_exit(Thread& thread, Method& method, std::optional<Value> result) {
  bool has_pops = awaits_frame_pop(thread);
  if (!has_pops && !is_enabled(thread, JVMTI_EVENT_METHOD_EXIT)) return;
  Posting posting(thread);
  jboolean has_thrown = result ? JNI_FALSE : JNI_TRUE;
  jvalue value = result ? to_jvalue(thread, method.result_type, *result) : jvalue{};
  posting.post(JVMTI_EVENT_METHOD_EXIT, posting.self(), id_of(method), has_thrown, value);
  if (!awaits_frame_pop(thread)) return;
  uint32_t height = frame_count(thread);
  for (ThreadView* view = ThreadRecord::of(thread).views; view; view = view->next) {
    if (std::ranges::count(view->frame_pops, height) == 0) continue;
    posting.post_to(view->environment, JVMTI_EVENT_FRAME_POP, posting.self(), id_of(method), has_thrown);
    std::erase(view->frame_pops, height);
  }
}

void forget_frames_from(Thread& thread, uint32_t height) {
  for (ThreadView* view = ThreadRecord::of(thread).views; view; view = view->next) {
    std::erase_if(view->frame_pops, [&](uint32_t each) { return each >= height; });
  }
  std::erase_if(DebugState::of(thread).local_changes, [&](const LocalChange& each) { return each.height >= height; });
}

void change_locals(Thread& thread, DebugState& state) {
  if (state.local_changes.empty()) return;
  uint32_t count = frame_count(thread);
  std::erase_if(state.local_changes, [&](const LocalChange& change) {
    if (change.height > count) return true;
    Activation frame = *Activation::at_depth(thread, count - change.height);
    if (frame.is_interpreted()) frame.set_local(change.slot, change.value.get());
    return frame.is_interpreted();
  });
}

// The arguments keep the values that the method has given them.
FrameChange call_again(Thread& thread, uint32_t height) {
  Activation callee = *Activation::at_depth(thread, 0);
  Activation caller = *Activation::at_depth(thread, 1);
  FrameChange repeat{.kind = FrameChange::Kind::repeat_call, .height = height - 1, .call_bci = caller.bci};
  std::vector<bool> references = callee.reference_locals();
  Instruction call(caller.method->code().instructions(), caller.bci);
  auto keep = [&](BasicType type) {
    for (int half = 0; half < slots_of(type); half++) {
      size_t slot = repeat.values.size();
      bool is_reference = type == BasicType::reference;
      repeat.values.emplace_back(is_reference == references[slot] ? *callee.local(slot) : Value{0}, is_reference);
    }
  };
  if (call.code() != Bytecode::invokestatic && call.code() != Bytecode::invokedynamic) keep(BasicType::reference);
  for (std::string_view parameter : Parameters(caller.method->holder->file.member(call.constant_index()).descriptor)) {
    keep(basic_type_of(parameter[0]));
  }
  return repeat;
}

// Null if the frame is to go on as it would.
const Continuation* change_frame(Thread& thread, StoppedFrame& frame) {
  DebugState& state = DebugState::of(thread);
  change_locals(thread, state);
  if (!state.frame_change) return nullptr;
  thread.take_exception();
  uint32_t height = frame_count(thread);
  // The thread was stopped on its way into this method.
  if (height > state.frame_change->height) return frame.return_early(0);
  FrameChange change = *std::exchange(state.frame_change, std::nullopt);
  if (height < change.height) return nullptr;
  if (change.kind == FrameChange::Kind::repeat_call) {
    std::vector<Value> operands;
    for (const KeptValue& value : change.values) operands.push_back(value.get());
    return frame.repeat_call(change.call_bci, operands);
  }
  if (change.kind == FrameChange::Kind::pop) {
    state.frame_change = call_again(thread, height);
    forget_frames_from(thread, height);
    return frame.return_early(0);
  }
  post_method_exit(thread, frame.method(), change.values[0].get());
  return frame.return_early(change.values[0].get());
}

// After anything that may have let a debugger act on the thread.
const Continuation* obey(Thread& thread, StoppedFrame& frame) {
  if (thread.is_poll_requested() && !thread.poll_in_java().ok()) return frame.throw_here();
  return change_frame(thread, frame);
}

void post_exception(Thread& thread, const StoppedFrame& frame) {
  std::optional<KeptValue>& reported = DebugState::of(thread).reported_exception;
  if (reported && reported->get().as<Ref<Object>>() == thread.pending_exception) return;
  reported.emplace(thread.pending_exception, true);
  if (!is_enabled(thread, JVMTI_EVENT_EXCEPTION)) return;
  Posting posting(thread);
  jobject exception = posting.local(reported->get().as<Ref<Object>>());
  jmethodID catcher = nullptr;
  jlocation handler = -1;
  for (auto [method, bci] : LiveThread{thread.current_object().get(), &thread}.frames()) {
    thread.pending_exception = resolve_handle(exception);
    std::optional<uint32_t> found = method->has_code() ? find_exception_handler(thread, *method, bci) : std::nullopt;
    thread.take_exception();
    if (!found) continue;
    catcher = id_of(*method);
    handler = *found;
    break;
  }
  posting.post(JVMTI_EVENT_EXCEPTION, posting.self(), id_of(frame.method()), jlocation{frame.bci()}, exception, catcher,
               handler);
}

class EventDebugger final : public Debugger {
 public:
  void method_entered(Thread& thread) override {
    if (is_between_threads(thread)) return;
    if (!is_enabled(thread, JVMTI_EVENT_METHOD_ENTRY) || DebugState::of(thread).frame_change) return;
    Posting posting(thread);
    posting.post(JVMTI_EVENT_METHOD_ENTRY, posting.self(), id_of(newest_method(thread)));
  }

  void native_returned(Thread& thread, uint64_t result) override {
    if (is_between_threads(thread)) return;
    Method& method = newest_method(thread);
    if (thread.pending_exception) return post_method_exit(thread, method, std::nullopt);
    bool is_reference = method.result_type == BasicType::reference;
    post_method_exit(thread, method,
                     is_reference ? Value{resolve_handle(reinterpret_cast<jobject>(result))} : Value{result});
  }

  const Continuation* before_instruction(Thread& thread, StoppedFrame& frame) override {
    if (is_between_threads(thread)) return frame.proceed();
    if (thread.observing_tables != 0) {
      if (const Continuation* elsewhere = obey(thread, frame)) return elsewhere;
      post_step(thread, frame);
      if (const Continuation* elsewhere = obey(thread, frame)) return elsewhere;
    }
    if (frame.state().observing_tables != 0) {
      post_breakpoint(thread, frame.method(), frame.bci());
      if (const Continuation* elsewhere = obey(thread, frame)) return elsewhere;
      post_field_use(thread, frame);
      if (const Continuation* elsewhere = obey(thread, frame)) return elsewhere;
    }
    if (thread.observing_tables == 0) return frame.proceed();
    if (Bytecode code = frame.bytecode().code(); code >= Bytecode::ireturn && code <= Bytecode::return_) {
      post_method_exit(thread, frame.method(), code == Bytecode::return_ ? Value{0} : frame.operand(0));
      if (const Continuation* elsewhere = obey(thread, frame)) return elsewhere;
    }
    end_observation_if_idle(thread);
    return frame.proceed();
  }

  const Continuation* exception_arrived(Thread& thread, StoppedFrame& frame) override {
    if (is_between_threads(thread)) return catch_in_interpreter(thread);
    change_locals(thread, DebugState::of(thread));
    post_exception(thread, frame);
    if (const Continuation* elsewhere = change_frame(thread, frame)) return elsewhere;
    std::optional<uint32_t> handler = find_exception_handler(thread, frame.method(), frame.bci());
    if (!handler) {
      post_method_exit(thread, frame.method(), std::nullopt);
      return catch_in_interpreter(thread);
    }
    Continuation caught = *catch_in_interpreter(thread);
    DebugState::of(thread).reported_exception.reset();
    Posting posting(thread);
    jobject exception = posting.local(Ref<Object>::from_bits(caught.result));
    posting.post(JVMTI_EVENT_EXCEPTION_CATCH, posting.self(), id_of(frame.method()), jlocation{*handler}, exception);
    thread_local Continuation resumed;
    resumed = caught;
    resumed.result = resolve_handle(exception).bits();
    return &resumed;
  }

  void hide_steps(Thread& thread, bool is_hidden) override {
    DebugState::of(thread).hidden_steps += is_hidden ? 1 : -1;
  }
  void virtual_thread_moved(Thread& carrier, Handle<ThreadObject> object, VirtualThreadEvent event) override {
    move_virtual_thread(carrier, object, event);
  }
  void take_built_objects(Thread& thread, const Frame& frame, FunctionRef<void(Ref<Object>)> visit) override {
    if (!thread.is_unwinding_observed) return;
    std::vector<BuiltObjects>& all = DebugState::of(thread).built_objects;
    auto built = std::ranges::find(all, BuiltObjects::place_of(thread, frame), &BuiltObjects::place);
    if (built == all.end()) return;
    for (const KeptValue& object : built->objects) visit(object.get().as<Ref<Object>>());
    all.erase(built);
  }

  void frame_read(DeoptimizedFrame& frame, const std::vector<bool>& is_kept) override {
    mark_dropped_locals(frame, is_kept);
  }

  bool observes(const Method& method) override { return has_stopping_points(method); }

 private:
  static void post_step(Thread& thread, const StoppedFrame& frame) {
    if (!is_enabled(thread, JVMTI_EVENT_SINGLE_STEP) || DebugState::of(thread).hidden_steps > 0) return;
    Posting posting(thread);
    posting.post(JVMTI_EVENT_SINGLE_STEP, posting.self(), id_of(frame.method()), jlocation{frame.bci()});
  }
};

}  // namespace

DebugState& DebugState::of(Thread& thread) {
  std::shared_ptr<DebugState>& state = ThreadRecord::of(thread).debug;
  if (!state) state = std::make_shared<DebugState>();
  return *state;
}

void install_debugger() {
  static EventDebugger instance;
  debugger = &instance;
  require_locals();
  jit::stays_interpreted = [](const Method& method) {
    return has_stopping_points(method) || moves_virtual_threads(method);
  };
}

uint32_t frame_count(Thread& thread) {
  uint32_t count = 0;
  walk_current_frames(thread, [&](const JavaFrame&) { return ++count != 0; });
  return count;
}

void update_observation(Thread& thread) {
  if (!debugger || !thread.object()) return;
  bool is_observed = needs_observing(thread);
  if (is_observed && thread.observing_tables == 0) invalidate_frames_of(thread);
  thread.observing_tables = is_observed ? observing_tables_offset : 0;
  thread.is_unwinding_observed =
      is_observed || (enabled_events(&thread) & about_exceptions) != 0 || !DebugState::of(thread).built_objects.empty();
}

void update_observations(Thread& current) {
  if (!debugger) return;
  bool watches_throws = may_be_wanted(JVMTI_EVENT_EXCEPTION) || may_be_wanted(JVMTI_EVENT_EXCEPTION_CATCH);
  if (watches_throws || may_be_wanted(JVMTI_EVENT_SINGLE_STEP) || may_be_wanted(JVMTI_EVENT_METHOD_ENTRY) ||
      may_be_wanted(JVMTI_EVENT_METHOD_EXIT)) {
    wake_debugger(current);
  }
  std::optional<jit::CompilerPause> no_compiling;
  if (watches_throws && !flags.deoptimize_on_throw) no_compiling.emplace(current);
  StoppedWorld world(current);
  if (no_compiling && !std::exchange(flags.deoptimize_on_throw, true)) {
    jit::discard_code([](InstalledCode&) { return true; }, "a debugger watches exceptions");
  }
  for (Thread* thread : world.threads()) update_observation(*thread);
}

Result<Value> read_local(Thread& current, Thread& thread, const Activation& frame, uint16_t slot) {
  if (std::optional<Value> value = frame.local(slot)) return *value;
  StoppedWorld world(current);
  std::vector<BuiltObjects>& all = DebugState::of(thread).built_objects;
  BuiltObjects fresh{.place = BuiltObjects::place_of(thread, frame.machine_frame())};
  auto built = std::ranges::find(all, fresh.place, &BuiltObjects::place);
  if (built == all.end()) {
    TRY(build_objects_early(current, frame.machine_frame(),
                            [&](Ref<Object> object) { fresh.objects.emplace_back(object, true); }));
    built = all.insert(all.end(), std::move(fresh));
    invalidate_frames_of(thread);
  }
  return built->objects[frame.unbuilt_object(slot)].get();
}

jvalue to_jvalue(Thread& thread, BasicType type, Value value) {
  if (type == BasicType::reference) return {.l = make_local_handle(thread, value.as<Ref<Object>>())};
  if (type == BasicType::void_) return {.j = 0};
  return {.j = slots_of(type) == 2 ? value.as<jlong>() : jlong{value.as<uint32_t>()}};
}

}  // namespace carafe::jvmti
