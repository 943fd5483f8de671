// ThreadInfo and deadlocks. The facts are gathered while the world is stopped, with local handles for the objects, and
// made into Java objects once it runs again.
#include "runtime/backtrace.h"
#include "runtime/continuations.h"
#include "runtime/lifetime.h"
#include "runtime/reflection.h"
#include "runtime/safepoint.h"
#include "runtime/threads.h"
#include "tooling/lock_graph.h"
#include "tooling/management.h"

namespace carafe::management {
namespace {

struct ThreadInfo : Object {
  JAVA_CLASS("java/lang/management/ThreadInfo");
  JAVA_METHOD(constructor, "<init>",
              "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;"
              "[Ljava/lang/Object;[I[Ljava/lang/Object;)V");
};

// Added to Thread.threadStatus.
constexpr int32_t suspended_flag = 0x100000;
constexpr int32_t native_flag = 0x400000;

struct Request {
  size_t depth;
  bool with_monitors = false;
  bool with_synchronizers = false;
};

struct Snapshot {
  jobject thread = nullptr;  // Null if the thread is not alive.
  int32_t state = 0;
  jobject awaited = nullptr;
  jobject awaited_owner = nullptr;
  uint64_t blocked_count = 0;
  uint64_t waited_count = 0;
  int64_t blocked_millis = -1;  // Unless it is measured.
  int64_t waited_millis = -1;
  std::vector<CodePosition> frames;
  std::vector<jobject> monitors;
  std::vector<int32_t> monitor_depths;  // -1 for one that JNI entered.
  std::vector<jobject> synchronizers;
};

void add_frames_and_monitors(Thread& current, Thread& target, const Request& request, Snapshot& snapshot) {
  auto add_monitor = [&](uint64_t entry, int32_t depth) {
    Ref<Object> monitor = Ref<Object>::from_bits(entry & ~LockStack::reentered);
    if (!request.with_monitors || monitor == target.blocker) return;
    snapshot.monitors.push_back(make_local_handle(current, monitor));
    snapshot.monitor_depths.push_back(depth);
  };
  uint32_t newest_lock = target.locks.top;
  if (target.runs_virtual_thread()) {
    walk_current_frames(target, [&](const JavaFrame& frame) {
      newest_lock = frame.first_lock;
      return true;
    });
  }
  walk_carrier_frames(target, [&](const JavaFrame& frame) {
    auto depth = static_cast<int32_t>(snapshot.frames.size());
    // Native methods that block do so inside the VM, and then the status says so.
    if (depth == 0 && frame.method->is_native() && &target != &current && !target.runs_virtual_thread() &&
        status_of(target) == ThreadStatus::runnable) {
      snapshot.state |= native_flag;
    }
    if (snapshot.frames.size() == request.depth) return false;
    snapshot.frames.push_back({.method = frame.method, .bci = frame.bci});
    for (; newest_lock > frame.first_lock; newest_lock--) add_monitor(target.locks.entries[newest_lock], depth);
    return true;
  });
  if (target.runs_virtual_thread()) return;
  for (uint64_t entry : target.jni_locks) {
    if ((entry & LockStack::reentered) == 0) add_monitor(entry, -1);
  }
}

Snapshot take_snapshot(Thread& current, Thread& target, const LockGraph& graph, const Request& request) {
  LockGraph::Awaited awaited = graph.awaited_by(target);
  Snapshot snapshot{.thread = make_local_handle(current, target.object().get()),
                    .state = target.object()->status() | (target.is_suspended ? suspended_flag : 0),
                    .awaited = make_local_handle(current, awaited.object),
                    .awaited_owner = make_local_handle(current, awaited.owner),
                    .blocked_count = target.blocked_count,
                    .waited_count = target.waited_count};
  // A carrier waits for its virtual thread.
  if (target.runs_virtual_thread()) {
    snapshot.state = static_cast<int32_t>(ThreadStatus::waiting);
    snapshot.awaited = snapshot.awaited_owner = make_local_handle(current, target.current_object().get());
  }
  if (measures_contention) {
    const Thread::ContentionTimes times = contention_until_now(target);
    snapshot.blocked_millis = millis_in(times.blocked_nanos);
    snapshot.waited_millis = millis_in(times.waited_nanos);
  }
  add_frames_and_monitors(current, target, request, snapshot);
  return snapshot;
}

// The handles are made after the walk, as they are its roots.
void add_synchronizers(Thread& thread, std::span<Snapshot> snapshots) {
  auto owned = owned_synchronizers(thread, /*with_dead=*/false);
  for (Snapshot& snapshot : snapshots) {
    for (Ref<Object> synchronizer : owned[resolve_handle(snapshot.thread).bits()]) {
      snapshot.synchronizers.push_back(make_local_handle(thread, synchronizer));
    }
  }
}

std::vector<Snapshot> take_snapshots(Thread& thread, Handle<LongArray> ids, const Request& request) {
  StoppedWorld world{thread};
  const LockGraph graph(world.threads());
  std::vector<Snapshot> snapshots;
  if (ids) {
    for (int64_t id : ids->elements()) {
      Thread* target = find_thread(world.threads(), id);
      snapshots.push_back(target ? take_snapshot(thread, *target, graph, request) : Snapshot{});
    }
  } else {
    for (Thread* target : world.threads()) {
      if (is_alive(*target)) snapshots.push_back(take_snapshot(thread, *target, graph, request));
    }
  }
  if (request.with_synchronizers) add_synchronizers(thread, snapshots);
  return snapshots;
}

template <typename Element>
Result<Ref<ObjectArray>> array_of(Thread& thread, std::span<const jobject> handles) {
  return make_array<Element>(thread, handles.size(),
                             [&](int32_t i) -> Result<Ref<Object>> { return resolve_handle(handles[i]); });
}

Result<Ref<Object>> make_info(Thread& thread, const Snapshot& snapshot) {
  if (!snapshot.thread) return nullptr;
  Rooted target{thread, resolve_handle(snapshot.thread)};
  Rooted awaited{thread, resolve_handle(snapshot.awaited)};
  Rooted owner{thread, resolve_handle(snapshot.awaited_owner)};
  Rooted trace{thread, TRY(make_stack_trace(thread, snapshot.frames))};
  Rooted monitors{thread, TRY(array_of<JavaLangObject>(thread, snapshot.monitors))};
  Rooted depths{thread, TRY(allocate_primitive_array(thread, BasicType::int_, monitors->length())).as<IntArray>()};
  std::copy(snapshot.monitor_depths.begin(), snapshot.monitor_depths.end(), depths->elements().begin());
  Rooted synchronizers{thread, TRY(array_of<JavaLangObject>(thread, snapshot.synchronizers))};
  return construct(thread, ThreadInfo::constructor, target, snapshot.state, awaited, owner, snapshot.blocked_count,
                   snapshot.blocked_millis, snapshot.waited_count, snapshot.waited_millis, trace, monitors, depths,
                   synchronizers);
}

std::vector<jobject> threads_in_cycles(Thread& thread, bool only_monitors) {
  StoppedWorld world{thread};
  std::vector<jobject> found;
  for (const std::vector<Thread*>& cycle : LockGraph(world.threads()).deadlocks(only_monitors)) {
    for (const Thread* member : cycle) found.push_back(make_local_handle(thread, member->object().get()));
  }
  return found;
}

}  // namespace

Result<int32_t> fill_thread_infos(Thread& thread, Handle<LongArray> ids, int32_t depth, Handle<ObjectArray> infos) {
  NoUnloading no_unloading;
  int32_t index = 0;
  for (const Snapshot& snapshot : take_snapshots(thread, ids, {.depth = static_cast<size_t>(depth)})) {
    Ref<Object> info = TRY(make_info(thread, snapshot));
    heap::store_element(infos.get(), index++, info);
  }
  return 0;
}

Result<Ref<ObjectArray>> dump_threads(Thread& thread, Handle<LongArray> ids, bool with_monitors,
                                      bool with_synchronizers, int32_t depth) {
  NoUnloading no_unloading;
  std::vector<Snapshot> snapshots = take_snapshots(
      thread, ids,
      {.depth = static_cast<size_t>(depth), .with_monitors = with_monitors, .with_synchronizers = with_synchronizers});
  return make_array<ThreadInfo>(thread, snapshots.size(), [&](int32_t i) { return make_info(thread, snapshots[i]); });
}

Result<Ref<ObjectArray>> find_deadlocks(Thread& thread, bool only_monitors) {
  std::vector<jobject> found = threads_in_cycles(thread, only_monitors);
  if (found.empty()) return nullptr;
  return array_of<ThreadObject>(thread, found);
}

}  // namespace carafe::management
