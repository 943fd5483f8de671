// The functions about threads, their groups and their monitors.
#include "tooling/jvmti/threads.h"

#include <algorithm>
#include <array>

#include "jni/invocation.h"
#include "runtime/backtrace.h"
#include "runtime/calls.h"
#include "runtime/continuations.h"
#include "runtime/monitors.h"
#include "runtime/release.h"
#include "runtime/strings.h"
#include "runtime/threads.h"
#include "runtime/vm.h"
#include "tooling/jvmti/debugging.h"
#include "tooling/management.h"

namespace carafe::jvmti {
namespace {

struct ThreadGroup : Object {
  JAVA_CLASS("java/lang/ThreadGroup");
  JAVA_FIELD(Ref<Object>, parent, "parent");
  JAVA_FIELD(Ref<String>, name, "name");
  JAVA_FIELD(int32_t, max_priority, "maxPriority");
  JAVA_FIELD(bool, daemon, "daemon");
  JAVA_FIELD(Ref<ObjectArray>, groups, "groups");
  JAVA_FIELD(Ref<ObjectArray>, weak_groups, "weaks");
};

struct ThreadConstants : Object {
  JAVA_CLASS("java/lang/Thread$Constants");
  JAVA_FIELD(Ref<Object>, virtual_group, "VTHREAD_GROUP");
};

struct DescribedThread : ThreadObject {
  JAVA_FIELD(Ref<Object>, context_loader, "contextClassLoader");
  JAVA_METHOD(interrupt, "interrupt", "()V");
};

char* copy_name(Ref<String> name) { return copy_for_agent(name ? to_modified_utf8(name) : ""); }

template <typename Range>
jvmtiError give_objects(Call call, const Range& objects, jint& count, jobject*& list) {
  return give_list(objects, count, list, [&](Ref<Object> object) { return call.local(object); });
}

jvmtiError get_current_thread(Call call, jthread& result) {
  result = call.local(call.thread.thread_object);
  return ok;
}

jvmtiError get_all_threads(Call call, jint& count, jthread*& list) {
  return give_objects(call, platform_threads(), count, list);
}

jvmtiError get_state(Call call, JavaThread target, jint& state) {
  std::optional<StoppedWorld> world;
  if (target.get() != call.thread.thread_object) world.emplace(call.thread);
  state = state_of_thread(call.thread, target.get());
  return ok;
}

jvmtiError get_info(Call call, JavaThread target, jvmtiThreadInfo& info) {
  info = {.name = copy_name(target->name()),
          .priority = target->priority(),
          .is_daemon = target->daemon(),
          .thread_group = call.local(target->group()),
          .context_class_loader = call.local(target.as<DescribedThread>()->context_loader())};
  if (!VirtualThread::java_class.has_instance(target.get())) return ok;
  Class* constants = ThreadConstants::java_class.initialize(call.thread).value_or(nullptr);
  info.priority = JVMTI_THREAD_NORM_PRIORITY;
  info.is_daemon = JNI_TRUE;
  if (constants) info.thread_group = call.local(constants->mirror.as<ThreadConstants>()->virtual_group());
  return ok;
}

jvmtiError stop_thread(Call call, Handle<ThreadObject> target, Handle<Object> exception) {
  if (!Throwable::java_class.has_instance(exception.get())) return JVMTI_ERROR_INVALID_OBJECT;
  if (!target->thread()) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  if (target->thread() != &call.thread)
    return send_exception(call.thread, target, exception).ok() ? ok : JVMTI_ERROR_INTERNAL;
  call.thread.sent_exception = exception.get();
  call.thread.poll_limit = Thread::poll_requested;
  return ok;
}

jvmtiError interrupt_thread(Call call, Handle<ThreadObject> target) {
  if (VirtualThread::java_class.has_instance(target.get())) {
    return call_virtual(call.thread, DescribedThread::interrupt, target).ok() ? ok : JVMTI_ERROR_INTERNAL;
  }
  if (!target->thread()) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  target->set_interrupted(true);
  interrupt(target.get());
  return ok;
}

jvmtiError run_agent_thread(Call call, Handle<ThreadObject> object, jvmtiStartFunction function, const void* argument,
                            jint priority) {
  if (!function) return JVMTI_ERROR_NULL_POINTER;
  if (priority < JVMTI_THREAD_MIN_PRIORITY || priority > JVMTI_THREAD_MAX_PRIORITY) return JVMTI_ERROR_INVALID_PRIORITY;
  object->set_priority(priority);
  object->set_daemon(true);
  auto body = [environment = &call.environment, function, argument](Thread& self) {
    is_agent_thread = true;
    SafeRegion native(self);
    function(environment, self.jni_env(), const_cast<void*>(argument));
  };
  return start_java_thread(call.thread, object, body).ok() ? ok : JVMTI_ERROR_OUT_OF_MEMORY;
}

jvmtiError get_own_cpu_time(Environment&, jlong& nanos) {
  nanos = os::thread_cpu_nanos();
  return ok;
}

jvmtiError get_cpu_time(Call, JavaThread target, jlong& nanos) {
  bool is_alive = ThreadList::with_thread(target.get(), [&](Thread& thread) {
    nanos = thread.posix_thread != 0 ? std::max<int64_t>(management::read_cpu_clock(thread, true), 0) : 0;
  });
  return is_alive ? ok : JVMTI_ERROR_THREAD_NOT_ALIVE;
}

jvmtiError get_top_groups(Call call, jint& count, jthreadGroup*& list) {
  return give_objects(call, std::array{vm.system_thread_group.get()}, count, list);
}

jvmtiError get_group_info(Call call, Handle<ThreadGroup> group, jvmtiThreadGroupInfo& info) {
  info = {.parent = call.local(group->parent()),
          .name = copy_name(group->name()),
          .max_priority = group->max_priority(),
          .is_daemon = group->daemon()};
  return ok;
}

void add_elements(Ref<ObjectArray> array, std::vector<Ref<Object>>& objects) {
  for (int32_t i = 0; array && i < array->length(); i++) {
    Ref<Object> element = array->get(i);
    if (ReferenceObject::java_class.has_instance(element)) {
      element = element.as<ReferenceObject>()->referent();
      heap::DirectEmitter emit;
      heap::after_weak_load(emit, element);
    }
    if (element) objects.push_back(element);
  }
}

jvmtiError get_group_children(Call call, Handle<ThreadGroup> group, jint& thread_count, jthread*& threads,
                              jint& group_count, jthreadGroup*& groups) {
  std::vector<Ref<ThreadObject>> members = platform_threads();
  std::erase_if(members, [&](Ref<ThreadObject> thread) { return thread->group() != group.get(); });
  std::vector<Ref<Object>> subgroups;
  add_elements(group->groups(), subgroups);
  if (jdk_has(Change::virtual_threads)) add_elements(group->weak_groups(), subgroups);
  give_objects(call, members, thread_count, threads);
  return give_objects(call, subgroups, group_count, groups);
}

Ref<Object> object_in(uint64_t lock_entry) { return Ref<Object>::from_bits(lock_entry & ~LockStack::reentered); }

// Each once, with the newest frame that holds it.
std::vector<std::pair<Ref<Object>, jint>> owned_monitors(const LiveThread& thread) {
  std::vector<std::pair<Ref<Object>, jint>> owned;
  ParkedMonitors monitors;
  auto add = [&](uint64_t entry, jint depth) {
    Ref<Object> object = object_in(entry);
    bool is_known = std::ranges::any_of(owned, [&](const auto& known) { return known.first == object; });
    if (!is_known && object != monitors.blocker) owned.emplace_back(object, depth);
  };
  jint depth = 0;
  thread.walk(monitors, [&](const JavaFrame& frame) {
    for (; monitors.locks.size() > frame.first_lock; monitors.locks.pop_back()) add(monitors.locks.back(), depth);
    depth++;
    return true;
  });
  for (uint64_t entry : thread.is_running() ? thread.host->jni_locks : std::vector<uint64_t>()) add(entry, -1);
  return owned;
}

jvmtiError get_owned_monitors(Call call, JavaThread target, jint& count, jobject*& list) {
  return with_live_thread(call, target, [&](const LiveThread& thread) {
    return give_list(owned_monitors(thread), count, list, [&](const auto& each) { return call.local(each.first); });
  });
}

jvmtiError get_owned_monitor_depths(Call call, JavaThread target, jint& count, jvmtiMonitorStackDepthInfo*& list) {
  return with_live_thread(call, target, [&](const LiveThread& thread) {
    return give_list(owned_monitors(thread), count, list, [&](const auto& each) {
      return jvmtiMonitorStackDepthInfo{.monitor = call.local(each.first), .stack_depth = each.second};
    });
  });
}

jvmtiError get_contended_monitor(Call call, JavaThread target, jobject& monitor) {
  return with_live_thread(call, target, [&](const LiveThread& thread) {
    ParkedMonitors monitors;
    thread.walk(monitors, [](const JavaFrame&) { return false; });
    monitor = call.local(monitors.blocker);
    return ok;
  });
}

jvmtiError get_monitor_usage(Call call, Handle<Object> object, jvmtiMonitorUsage& usage) {
  StoppedWorld world(call.thread);
  usage = {};
  std::vector<Ref<Object>> entering;
  std::vector<Ref<Object>> waiting;
  for (Thread* thread : world.threads()) {
    if (!thread->object()) continue;
    bool is_blocked = ThreadStatus{thread->object()->status()} == ThreadStatus::blocked;
    if (thread->blocker == object.get()) (is_blocked ? entering : waiting).push_back(thread->thread_object);
    if (!owns_monitor(*thread, object.get())) continue;
    auto is_it = [&](uint64_t entry) { return object_in(entry) == object.get(); };
    usage.owner = call.local(thread->thread_object);
    usage.entry_count =
        static_cast<jint>(std::ranges::count_if(std::span(thread->locks.entries + 1, thread->locks.top), is_it) +
                          std::ranges::count_if(thread->jni_locks, is_it));
  }
  give_objects(call, waiting, usage.notify_waiter_count, usage.notify_waiters);
  entering.insert(entering.end(), waiting.begin(), waiting.end());
  return give_objects(call, entering, usage.waiter_count, usage.waiters);
}

}  // namespace

void add_thread_functions(Table& table) {
  table.GetCurrentThread = entry<get_current_thread, started>;
  table.GetAllThreads = entry<get_all_threads>;
  table.GetThreadState = entry<get_state>;
  table.GetThreadInfo = entry<get_info>;
  table.StopThread = entry<stop_thread, live, Can::signal_thread>;
  table.InterruptThread = entry<interrupt_thread, live, Can::signal_thread>;
  table.RunAgentThread = entry<run_agent_thread>;
  table.GetCurrentThreadCpuTime = entry<get_own_cpu_time, started, Can::get_current_thread_cpu_time>;
  table.GetThreadCpuTime = entry<get_cpu_time, live, Can::get_thread_cpu_time>;
  table.GetTopThreadGroups = entry<get_top_groups>;
  table.GetThreadGroupInfo = entry<get_group_info>;
  table.GetThreadGroupChildren = entry<get_group_children>;
  table.GetOwnedMonitorInfo = entry<get_owned_monitors, live, Can::get_owned_monitor_info>;
  table.GetOwnedMonitorStackDepthInfo = entry<get_owned_monitor_depths, live, Can::get_owned_monitor_stack_depth_info>;
  table.GetCurrentContendedMonitor = entry<get_contended_monitor, live, Can::get_current_contended_monitor>;
  table.GetObjectMonitorUsage = entry<get_monitor_usage, live, Can::get_monitor_info>;
}

}  // namespace carafe::jvmti
