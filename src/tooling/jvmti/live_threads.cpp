// Platform and virtual threads alike: finding them, their records, their states, and suspending them.
//
// A virtual thread's record is in a table, and while it is mounted it is also its carrier's `guest`. The carrier then
// stops for the guest's suspension and not for its own, which takes hold when the guest leaves.
#include <algorithm>

#include "base/hash_map.h"
#include "runtime/continuations.h"
#include "runtime/threads.h"
#include "tooling/jvmti/debugging.h"
#include "tooling/jvmti/events.h"
#include "tooling/jvmti/idle_debugger.h"
#include "tooling/jvmti/threads.h"

namespace carafe::jvmti {
namespace {

std::mutex virtual_mutex;
// For those that have no record yet. It changes only while the world is stopped.
bool are_virtual_threads_suspended = false;

// By thread id.
HashMap<int64_t, ThreadRecord*>& virtual_records() {
  static HashMap<int64_t, ThreadRecord*> records;
  return records;
}

bool is_virtual(Ref<ThreadObject> object) { return VirtualThread::java_class.has_instance(object); }

bool is_alive(Ref<VirtualThread> object) {
  ThreadStatus status = status_when_unmounted(object);
  return status != ThreadStatus::new_ && status != ThreadStatus::terminated;
}

// Needs `virtual_mutex`.
ThreadRecord& record_of_virtual(Ref<ThreadObject> object) {
  ThreadRecord*& record = virtual_records()[object->id()];
  if (!record) record = new ThreadRecord{.is_suspended = are_virtual_threads_suspended};
  return *record;
}

void apply_suspension(Thread& host, bool is_suspended) {
  host.is_suspended = is_suspended;
  is_suspended ? host.poll_limit.store(Thread::poll_requested) : host.wake();
}

// The world is stopped.
void suspend_carriers_as_their_guests() {
  for (Thread* host : ThreadList::all()) {
    ThreadRecord* own = ThreadRecord::find_own(*host);
    if (own && own->guest) apply_suspension(*host, own->guest->is_suspended);
  }
}

template <bool suspends>
jvmtiError change_suspension(Call call, Handle<ThreadObject> target) {
  StoppedWorld world(call.thread);
  return with_live_thread(call, target, [](const LiveThread& thread) {
    if (thread.is_suspended() == suspends)
      return suspends ? JVMTI_ERROR_THREAD_SUSPENDED : JVMTI_ERROR_THREAD_NOT_SUSPENDED;
    thread.set_suspended(suspends);
    return ok;
  });
}

jvmtiError suspend_thread(Call call, JavaThread target) {
  wake_debugger(call.thread);
  TRY_JVMTI(change_suspension<true>(call, target));
  wait_while_suspended(call.thread);
  return ok;
}

// The caller may be among them, and stops after all the others.
template <bool suspends>
jvmtiError change_listed(Call call, jint count, const jthread& first, jvmtiError& first_result) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  wake_debugger(call.thread);
  {
    StoppedWorld world(call.thread);
    std::transform(&first, &first + count, &first_result, [&](jthread handle) {
      Rooted<ThreadObject> target{call.thread, resolve_handle<ThreadObject>(handle)};
      return ThreadObject::java_class.has_instance(target.get()) ? change_suspension<suspends>(call, target)
                                                                 : JVMTI_ERROR_INVALID_THREAD;
    });
  }
  wait_while_suspended(call.thread);
  return ok;
}

template <bool suspends>
jvmtiError change_all_virtual(Call call, jint count, const jthread* excepted) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  if (count > 0 && !excepted) return JVMTI_ERROR_NULL_POINTER;
  wake_debugger(call.thread);
  {
    StoppedWorld world(call.thread);
    std::scoped_lock lock(virtual_mutex);
    HashSet<const ThreadRecord*> left_alone;
    for (jthread handle : std::span(excepted, count)) {
      auto object = resolve_handle<ThreadObject>(handle);
      if (!is_virtual(object)) return JVMTI_ERROR_INVALID_THREAD;
      if (is_alive(object.as<VirtualThread>())) left_alone.insert(&record_of_virtual(object));
    }
    are_virtual_threads_suspended = suspends;
    for (const auto& [id, record] : virtual_records()) {
      if (!left_alone.contains(record)) record->is_suspended = suspends;
    }
    suspend_carriers_as_their_guests();
  }
  wait_while_suspended(call.thread);
  return ok;
}

void mount(Thread& carrier, ThreadRecord& own, Ref<ThreadObject> object) {
  std::scoped_lock lock(virtual_mutex);
  own.is_suspended = carrier.is_suspended;
  own.guest = &record_of_virtual(object);
  apply_suspension(carrier, own.guest->is_suspended);
}

void unmount(Thread& carrier, ThreadRecord& own, Ref<ThreadObject> object) {
  std::scoped_lock lock(virtual_mutex);
  ThreadRecord* guest = std::exchange(own.guest, nullptr);
  apply_suspension(carrier, own.is_suspended);
  if (!guest->has_ended) return;
  virtual_records().erase(object->id());
  delete guest;
}

}  // namespace

std::optional<LiveThread> LiveThread::of(Thread& current, Ref<ThreadObject> object) {
  if (!is_virtual(object)) return object->thread() ? std::optional(LiveThread{object, object->thread()}) : std::nullopt;
  if (object == current.thread_object) return LiveThread{object, &current};
  if (!is_alive(object.as<VirtualThread>())) return std::nullopt;
  Ref<ThreadObject> carrier = object.as<VirtualThread>()->carrier();
  Thread* host = carrier ? carrier->thread() : nullptr;
  return LiveThread{object, host && host->thread_object == object && host->continuation ? host : nullptr};
}

void LiveThread::walk(ParkedMonitors& monitors, FrameVisitor visit) const {
  if (!host) return engine->walk_parked_frames(object.as<VirtualThread>()->continuation()->chunk(), monitors, visit);
  bool is_carrying = !is_running() && host->continuation;
  monitors.locks.assign(host->locks.entries + 1,
                        host->locks.entries + 1 + (is_carrying ? host->continuation->first_lock : host->locks.top));
  if (!is_carrying) monitors.blocker = host->blocker;
  (is_carrying ? walk_carrier_frames : walk_current_frames)(*host, visit);
}

std::vector<CodePosition> LiveThread::frames(size_t limit) const {
  std::vector<CodePosition> frames;
  ParkedMonitors monitors;
  walk(monitors, [&](const JavaFrame& frame) {
    if (frames.size() < limit) frames.push_back({.method = frame.method, .bci = frame.bci});
    return frames.size() < limit;
  });
  return frames;
}

bool LiveThread::is_suspended() const {
  if (is_virtual(object)) {
    std::scoped_lock lock(virtual_mutex);
    auto found = virtual_records().find(object->id());
    return found == virtual_records().end() ? are_virtual_threads_suspended : found->second->is_suspended;
  }
  ThreadRecord* own = ThreadRecord::find_own(*host);
  return own && own->guest ? own->is_suspended : host->is_suspended.load();
}

void LiveThread::set_suspended(bool is_suspended) const {
  if (is_virtual(object)) {
    std::scoped_lock lock(virtual_mutex);
    record_of_virtual(object).is_suspended = is_suspended;
    return suspend_carriers_as_their_guests();
  }
  ThreadRecord& own = ThreadRecord::own(*host);
  own.is_suspended = is_suspended;
  if (!own.guest) apply_suspension(*host, is_suspended);
}

jvmtiError with_record(Thread& current, Ref<ThreadObject> object, FunctionRef<void(ThreadRecord&)> use) {
  // Only a debugger hears of a virtual thread's end. For other agents its carrier stands in.
  if (!debugger && object == current.thread_object) object = current.object().get();
  if (!is_virtual(object)) {
    return ThreadList::with_thread(object, [&](Thread& thread) { use(ThreadRecord::own(thread)); })
               ? ok
               : JVMTI_ERROR_THREAD_NOT_ALIVE;
  }
  if (!is_alive(object.as<VirtualThread>())) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  std::scoped_lock lock(virtual_mutex);
  use(record_of_virtual(object));
  return ok;
}

std::vector<Ref<ThreadObject>> platform_threads() {
  std::vector<Ref<ThreadObject>> objects;
  ThreadList::for_each([&](Thread& thread) {
    if (thread.object() && thread.object()->thread()) objects.push_back(thread.object().get());
  });
  return objects;
}

jint state_of_thread(Thread& current, Ref<ThreadObject> object) {
  std::optional<LiveThread> thread = LiveThread::of(current, object);
  bool has_host = thread && thread->host;
  jint state = is_virtual(object) && !has_host ? static_cast<jint>(status_when_unmounted(object.as<VirtualThread>()))
                                               : (has_host ? thread->host->object().get() : object)->status();
  if (!thread) return state;
  if (thread->is_suspended()) state |= JVMTI_THREAD_STATE_SUSPENDED;
  if (object->interrupted()) state |= JVMTI_THREAD_STATE_INTERRUPTED;
  std::vector<CodePosition> newest = thread->frames(1);
  bool is_in_native = (state & JVMTI_THREAD_STATE_RUNNABLE) != 0 && !newest.empty() && newest[0].method->is_native();
  return is_in_native && thread->is_running() ? state | JVMTI_THREAD_STATE_IN_NATIVE : state;
}

void move_virtual_thread(Thread& carrier, Handle<ThreadObject> object, VirtualThreadEvent event) {
  using enum VirtualThreadEvent;
  ThreadRecord& own = ThreadRecord::own(carrier);
  if (event == mounting && !own.guest) mount(carrier, own, object.get());
  if (event == unmounted && own.guest) unmount(carrier, own, object.get());
  if (event == ending && own.guest) own.guest->has_ended = true;
  update_observation(carrier);
  if (event == started) post_for_thread(carrier, virtual_thread_start);
  if (event == ending) post_for_thread(carrier, virtual_thread_end);
}

void add_suspension_functions(Table& table) {
  table.SuspendThread = entry<suspend_thread, live, Can::suspend>;
  table.ResumeThread = entry<change_suspension<false>, live, Can::suspend>;
  table.SuspendThreadList = entry<change_listed<true>, live, Can::suspend>;
  table.ResumeThreadList = entry<change_listed<false>, live, Can::suspend>;
  using ChangeAll = jvmtiError (*)(jvmtiEnv*, jint, const jthread*);
  later_entry<ChangeAll>(table, 118) = entry<change_all_virtual<true>, live, Can::support_virtual_threads>;
  later_entry<ChangeAll>(table, 119) = entry<change_all_virtual<false>, live, Can::support_virtual_threads>;
}

}  // namespace carafe::jvmti
