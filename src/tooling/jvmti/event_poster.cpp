// Turns what the runtime reports into JVMTI's events.
#include "runtime/class_loading.h"
#include "runtime/events.h"
#include "runtime/throwables.h"
#include "runtime/vm.h"
#include "tooling/jvmti/agents.h"
#include "tooling/jvmti/class_file_hook.h"
#include "tooling/jvmti/debugging.h"
#include "tooling/jvmti/events.h"
#include "tooling/jvmti/functions.h"
#include "tooling/jvmti/idle_debugger.h"
#include "tooling/jvmti/tags.h"

namespace carafe::jvmti {
namespace {

void post_for_class(Thread& thread, jvmtiEvent event, Class& type) {
  if (!may_be_wanted(event) || !type.has_class_file() || !type.mirror) return;
  Posting posting(thread);
  posting.post(event, posting.self(), posting.local(type));
}

void post_start(Thread& thread, Stage reached) {
  stage = reached;
  Posting posting(thread);
  for_each_environment([&](Environment& environment) {
    if (environment.can(Can::early_vm_start) == (reached == Stage::early_start)) {
      posting.post_to(environment, JVMTI_EVENT_VM_START);
    }
  });
}

// Debuggers count on finding these classes, which HotSpot prepares during start-up.
void prepare_common_exceptions(Thread& thread) {
  for (JavaClass* type : {&NullPointerException::java_class, &ClassCastException::java_class,
                          &ArithmeticException::java_class, &ArrayStoreException::java_class,
                          &IllegalMonitorStateException::java_class, &IllegalArgumentException::java_class}) {
    if (!type->initialize(thread).ok()) thread.take_exception();
  }
}

class EventPoster final : public Observer {
 public:
  void phase_reached(Thread& thread) override {
    if (vm.phase == VmPhase::starting) post_start(thread, Stage::early_start);
    if (vm.phase == VmPhase::modules_ready) post_start(thread, Stage::start);
    if (vm.phase != VmPhase::live) return;
    if (debugger) prepare_common_exceptions(thread);
    prepare_idle_debugger(thread);
    stage = Stage::live;
    update_observations(thread);
    post_for_thread(thread, JVMTI_EVENT_VM_INIT);
    post_for_thread(thread, JVMTI_EVENT_THREAD_START);
  }

  void vm_ending(Thread& thread) override {
    if (is_ending_.exchange(true)) return;
    post_for_thread(thread, JVMTI_EVENT_THREAD_END);
    post_freed_objects(thread);
    Posting(thread).post(JVMTI_EVENT_VM_DEATH);
    stage = Stage::dead;
    SafeRegion native(thread);
    unload_agents();
  }

  Result<Class*> rewrite_class(Thread& thread, Loader& loader, const ClassDefinition& definition,
                               FunctionRef<Result<Class*>(const ClassDefinition&)> define) override {
    if (definition.is_hidden || !may_be_wanted(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK)) return define(definition);
    return define_transformed(thread, loader, definition, define);
  }

  void class_loaded(Thread& thread, Class& type) override { post_for_class(thread, JVMTI_EVENT_CLASS_LOAD, type); }
  void class_linked(Thread& thread, Class& type) override { post_for_class(thread, JVMTI_EVENT_CLASS_PREPARE, type); }

  // The prefix that was applied last comes first.
  std::string_view unprefixed_name(const Method& method) override {
    std::scoped_lock lock(state_mutex());
    std::vector<std::string_view> prefixes;
    for_each_environment([&](Environment& environment) {
      prefixes.insert(prefixes.begin(), environment.native_prefixes.rbegin(), environment.native_prefixes.rend());
    });
    std::string_view name = method.name();
    for (std::string_view prefix : prefixes) {
      if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
    }
    return name;
  }

  void* binding_native(Thread& thread, Method& method, void* code) override {
    if (!may_be_wanted(JVMTI_EVENT_NATIVE_METHOD_BIND)) return code;
    Posting posting(thread);
    jthread self = stage == Stage::primordial ? nullptr : posting.self();
    for_each_environment([&](Environment& environment) {
      posting.post_to(environment, JVMTI_EVENT_NATIVE_METHOD_BIND, self, id_of(method), code, &code);
    });
    return code;
  }

  void* find_agent_function(const char* name) override { return find_in_agents(name); }

  void thread_started(Thread& thread) override {
    if (stage == Stage::live) update_observation(thread);
    post_for_thread(thread, JVMTI_EVENT_THREAD_START);
  }

  void thread_ending(Thread& thread) override {
    post_for_thread(thread, JVMTI_EVENT_THREAD_END);
    thread.observing_tables = 0;
    thread.is_unwinding_observed = false;
    ThreadRecord::destroy(thread);
  }

  void monitor_used(Thread& thread, Handle<Object> object, MonitorEvent use, int64_t detail) override {
    constexpr jvmtiEvent events[] = {JVMTI_EVENT_MONITOR_CONTENDED_ENTER, JVMTI_EVENT_MONITOR_CONTENDED_ENTERED,
                                     JVMTI_EVENT_MONITOR_WAIT, JVMTI_EVENT_MONITOR_WAITED};
    jvmtiEvent event = events[static_cast<int>(use)];
    if (use == MonitorEvent::entered) wait_while_suspended(thread);
    if (!may_be_wanted(event) || !thread.object()) return;
    // A callback may use other monitors.
    Rooted<Object> blocker{thread, std::exchange(thread.blocker, nullptr)};
    Posting posting(thread);
    posting.post(event, posting.self(), posting.local(object.get()), static_cast<jlong>(detail));
    thread.blocker = blocker.get();
  }

  void memory_exhausted(Thread& thread, std::string_view message) override {
    static thread_local bool is_telling = false;
    if (!may_be_wanted(JVMTI_EVENT_RESOURCE_EXHAUSTED) || std::exchange(is_telling, true)) return;
    jint kind = JVMTI_RESOURCE_EXHAUSTED_OOM_ERROR |
                (message.starts_with("Java heap") ? JVMTI_RESOURCE_EXHAUSTED_JAVA_HEAP : 0);
    Posting(thread).post(JVMTI_EVENT_RESOURCE_EXHAUSTED, kind, static_cast<const void*>(nullptr),
                         std::string(message).c_str());
    is_telling = false;
  }

  void collection_starting() override { post_without_thread(JVMTI_EVENT_GARBAGE_COLLECTION_START); }
  void collection_ended() override {
    post_without_thread(JVMTI_EVENT_GARBAGE_COLLECTION_FINISH);
    note_objects_may_be_freed();
  }

 private:
  std::atomic<bool> is_ending_ = false;
};

}  // namespace

Observer& event_poster() {
  static EventPoster poster;
  return poster;
}

}  // namespace carafe::jvmti
