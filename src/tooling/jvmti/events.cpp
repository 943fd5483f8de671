#include "tooling/jvmti/events.h"

#include "runtime/release.h"
#include "runtime/threads.h"
#include "tooling/jvmti/debugging.h"
#include "tooling/jvmti/functions.h"
#include "tooling/jvmti/threads.h"

namespace carafe::jvmti {
namespace {

constexpr Bits posted_in_primordial_phase = bits_of(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, JVMTI_EVENT_NATIVE_METHOD_BIND);
constexpr Bits posted_in_start_phase =
    posted_in_primordial_phase | bits_of(JVMTI_EVENT_VM_START, JVMTI_EVENT_CLASS_LOAD, JVMTI_EVENT_CLASS_PREPARE,
                                         JVMTI_EVENT_THREAD_START, JVMTI_EVENT_THREAD_END);
constexpr Bits only_for_all_threads =
    bits_of(JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_START, JVMTI_EVENT_VM_DEATH, JVMTI_EVENT_THREAD_START,
            JVMTI_EVENT_COMPILED_METHOD_LOAD, JVMTI_EVENT_COMPILED_METHOD_UNLOAD, JVMTI_EVENT_DYNAMIC_CODE_GENERATED,
            JVMTI_EVENT_DATA_DUMP_REQUEST);

std::atomic<Bits> ever_enabled = 0;

Can capability_for(jvmtiEvent event) {
  switch (event) {
    case JVMTI_EVENT_EXCEPTION:
    case JVMTI_EVENT_EXCEPTION_CATCH: return Can::exception_events;
    case JVMTI_EVENT_SINGLE_STEP: return Can::single_step_events;
    case JVMTI_EVENT_FRAME_POP: return Can::frame_pop_events;
    case JVMTI_EVENT_BREAKPOINT: return Can::breakpoint_events;
    case JVMTI_EVENT_FIELD_ACCESS: return Can::field_access_events;
    case JVMTI_EVENT_FIELD_MODIFICATION: return Can::field_modification_events;
    case JVMTI_EVENT_METHOD_ENTRY: return Can::method_entry_events;
    case JVMTI_EVENT_METHOD_EXIT: return Can::method_exit_events;
    case JVMTI_EVENT_NATIVE_METHOD_BIND: return Can::native_method_bind_events;
    case JVMTI_EVENT_COMPILED_METHOD_LOAD:
    case JVMTI_EVENT_COMPILED_METHOD_UNLOAD: return Can::compiled_method_load_events;
    case JVMTI_EVENT_MONITOR_WAIT:
    case JVMTI_EVENT_MONITOR_WAITED:
    case JVMTI_EVENT_MONITOR_CONTENDED_ENTER:
    case JVMTI_EVENT_MONITOR_CONTENDED_ENTERED: return Can::monitor_events;
    case JVMTI_EVENT_GARBAGE_COLLECTION_START:
    case JVMTI_EVENT_GARBAGE_COLLECTION_FINISH: return Can::garbage_collection_events;
    case JVMTI_EVENT_OBJECT_FREE: return Can::object_free_events;
    case JVMTI_EVENT_VM_OBJECT_ALLOC: return Can::vm_object_alloc_events;
    case JVMTI_EVENT_SAMPLED_OBJECT_ALLOC: return Can::sampled_object_alloc_events;
    default: return event >= virtual_thread_start ? Can::support_virtual_threads : Can::always;
  }
}

bool is_event(jvmtiEvent event) {
  return event >= JVMTI_MIN_EVENT_TYPE_VAL &&
         event <= (jdk_has(Change::virtual_threads) ? virtual_thread_end : JVMTI_MAX_EVENT_TYPE_VAL);
}

void switch_event(std::atomic<Bits>& events, jvmtiEvent event, jvmtiEventMode mode) {
  if (mode == JVMTI_DISABLE) {
    events &= ~bit_of(event);
  } else {
    ever_enabled |= bit_of(event);
    events |= bit_of(event);
  }
}

jvmtiError switch_for_thread(Call call, jvmtiEventMode mode, jvmtiEvent event, JavaThread target) {
  if ((bit_of(event) & only_for_all_threads) != 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  return with_record(call.thread, target.get(),
                     [&](ThreadRecord& record) { switch_event(record.view(call.environment).events, event, mode); });
}

jvmtiError update_all_threads(Call call) {
  update_observations(call.thread);
  return ok;
}

// NOLINTNEXTLINE(modernize-avoid-variadic-functions): the table's entry is variadic.
jvmtiError set_notification_mode(jvmtiEnv* given, jvmtiEventMode mode, jvmtiEvent event, jthread thread, ...) {
  auto* environment = static_cast<Environment*>(given);
  TRY_JVMTI(entry_detail::check_call(environment, on_load_or_live, Can::always));
  if (!is_event(event)) return JVMTI_ERROR_INVALID_EVENT_TYPE;
  if (mode != JVMTI_ENABLE && mode != JVMTI_DISABLE) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  if (mode == JVMTI_ENABLE && !environment->can(capability_for(event))) return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
  if (thread) {
    TRY_JVMTI(entry_detail::Invoker<switch_for_thread>::run(*environment, mode, event, thread));
  } else {
    switch_event(environment->global_events, event, mode);
  }
  bool concerns_frames = (bit_of(event) & (needs_every_instruction | about_exceptions)) != 0 && stage == Stage::live;
  return concerns_frames ? entry_detail::Invoker<update_all_threads>::run(*environment) : ok;
}

jvmtiError set_callbacks(Environment& environment, const jvmtiEventCallbacks* callbacks, jint size) {
  if (size < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  size_t given = callbacks ? size / sizeof(void*) : 0;
  for (size_t i = 0; i < event_count; i++) {
    environment.callbacks[i] = i < given ? reinterpret_cast<void* const*>(callbacks)[i] : nullptr;
  }
  return ok;
}

}  // namespace

bool may_be_wanted(jvmtiEvent event) { return (ever_enabled & bit_of(event)) != 0; }

static Bits events_of(const Environment& environment, const Thread* thread) {
  ThreadRecord* record = thread ? ThreadRecord::find(*thread) : nullptr;
  ThreadView* view = record ? record->find_view(environment) : nullptr;
  return environment.global_events | (view ? view->events.load() : 0);
}

bool wants(const Environment& environment, jvmtiEvent event, const Thread* thread) {
  Bits events = environment.is_disposed ? 0 : events_of(environment, thread);
  switch (environment.phase()) {
    case JVMTI_PHASE_PRIMORDIAL: events &= posted_in_primordial_phase; break;
    case JVMTI_PHASE_START: events &= posted_in_start_phase; break;
    case JVMTI_PHASE_LIVE: break;
    default: return false;
  }
  return (events & bit_of(event)) != 0 && callback_of<void*>(environment, event);
}

Bits enabled_events(const Thread* thread) {
  Bits events = 0;
  for_each_environment([&](Environment& environment) { events |= events_of(environment, thread); });
  return events;
}

Posting::Posting(Thread& thread)
    : thread_(thread), earlier_(thread, thread.take_exception()), handles_(thread.local_handles) {
  thread.local_handles.base = thread.local_handles.top;
  thread.local_handles.free = nullptr;
}

Posting::~Posting() {
  thread_.local_handles = handles_;
  thread_.pending_exception = earlier_.get();
}

void post_for_thread(Thread& thread, jvmtiEvent event) {
  if (!may_be_wanted(event)) return;
  Posting posting(thread);
  posting.post(event, posting.self());
}

void post_without_thread(jvmtiEvent event) {
  for_each_environment([&](Environment& environment) {
    auto callback = callback_of<void (*)(jvmtiEnv*)>(environment, event);
    if (callback && wants(environment, event, nullptr)) callback(&environment);
  });
}

void add_event_functions(Table& table) {
  table.SetEventNotificationMode = set_notification_mode;
  table.SetEventCallbacks = entry<set_callbacks, on_load_or_live>;
}

}  // namespace carafe::jvmti
