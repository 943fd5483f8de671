// jdk.internal.vm.ThreadSnapshot, from which the class library writes the dumps that include virtual threads. The facts
// are gathered while the world is stopped, with local handles for the objects.
#include "base/flags.h"
#include "jni/entry.h"
#include "runtime/backtrace.h"
#include "runtime/continuations.h"
#include "runtime/lifetime.h"
#include "runtime/reflection.h"
#include "runtime/safepoint.h"

namespace carafe {
namespace {

struct ThreadSnapshot : Object {
  enum Blocker : int32_t { parked_for, entering, waiting_on };

  JAVA_CLASS("jdk/internal/vm/ThreadSnapshot");
  JAVA_FIELD(Ref<String>, name, "name");
  JAVA_FIELD(ThreadStatus, status, "threadStatus");
  JAVA_FIELD(Ref<ThreadObject>, carrier, "carrierThread");
  JAVA_FIELD(Ref<ObjectArray>, trace, "stackTrace");
  JAVA_FIELD(Ref<ObjectArray>, locks, "locks");
  JAVA_FIELD(Blocker, blocker_kind, "blockerTypeOrdinal");
  JAVA_FIELD(Ref<Object>, blocker, "blockerObject");
};

struct ThreadLock : Object {
  JAVA_CLASS("jdk/internal/vm/ThreadSnapshot$ThreadLock");
  JAVA_FIELD(int32_t, depth, "depth");
  JAVA_FIELD(Ref<Object>, object, "obj");
};

constinit JavaMethod finish_trace{StackTraceElement::java_class, "of",
                                  "([Ljava/lang/StackTraceElement;)[Ljava/lang/StackTraceElement;"};

class Inspection {
 public:
  explicit Inspection(Thread& thread) : thread_(thread) {}

  // False if the thread is not alive.
  bool run(Handle<ThreadObject> target, Handle<ThreadSnapshot> snapshot) {
    StoppedWorld world{thread_};
    bool is_virtual = VirtualThread::java_class.has_instance(target.get());
    Thread* host = target->thread();
    for (Thread* carrier : world.threads()) {
      if (is_virtual && carrier->thread_object == target.get() && carrier->continuation) host = carrier;
    }
    if (!host && !is_virtual) return false;
    ThreadStatus status =
        host ? ThreadStatus{host->object()->status()} : status_when_unmounted(target.get().as<VirtualThread>());
    if (status == ThreadStatus::new_ || status == ThreadStatus::terminated) return false;
    walk(host, is_virtual ? target.get().as<VirtualThread>() : nullptr);

    snapshot->set_name(target->name());
    snapshot->set_status(status);
    if (host && is_virtual) snapshot->set_carrier(host->object().get());
    snapshot->set_blocker(monitors_.blocker ? monitors_.blocker : target->park_blocker());
    if (monitors_.blocker)
      snapshot->set_blocker_kind(status == ThreadStatus::blocked ? ThreadSnapshot::entering
                                                                 : ThreadSnapshot::waiting_on);
    return true;
  }

  std::vector<CodePosition> frames;
  std::vector<std::pair<int32_t, jobject>> locks;  // With the depths of their frames.

 private:
  void walk(Thread* host, Ref<VirtualThread> virtual_thread) {
    auto add = [&](const JavaFrame& frame) {
      for (; monitors_.locks.size() > frame.first_lock; monitors_.locks.pop_back()) {
        auto monitor = Ref<Object>::from_bits(monitors_.locks.back() & ~LockStack::reentered);
        if (monitor != monitors_.blocker) locks.emplace_back(frames.size(), make_local_handle(thread_, monitor));
      }
      if (!frame.method->is_hidden() || flags.show_hidden_frames)
        frames.push_back({.method = frame.method, .bci = frame.bci});
      return true;
    };
    if (!host) return engine->walk_parked_frames(virtual_thread->continuation()->chunk(), monitors_, add);
    bool is_carrying = !virtual_thread && host->continuation;
    uint64_t* first = host->locks.entries + 1;
    monitors_.locks.assign(first, first + (is_carrying ? host->continuation->first_lock : host->locks.top));
    if (!is_carrying) monitors_.blocker = host->blocker;
    (virtual_thread ? walk_current_frames : walk_carrier_frames)(*host, add);
  }

  Thread& thread_;
  ParkedMonitors monitors_;
};

Result<Ref<ThreadSnapshot>> take_snapshot(Thread& thread, Handle<ThreadObject> target) {
  NoUnloading no_unloading;
  Rooted snapshot{thread, TRY(allocate<ThreadSnapshot>(thread))};
  Inspection inspection{thread};
  if (!inspection.run(target, snapshot)) return nullptr;
  Rooted trace{thread, TRY(make_stack_trace(thread, inspection.frames))};
  TRY(call(thread, finish_trace, trace));
  snapshot->set_trace(trace.get());
  Ref<ObjectArray> locks =
      TRY(make_array<ThreadLock>(thread, inspection.locks.size(), [&](size_t i) -> Result<Ref<Object>> {
        Ref<ThreadLock> lock = TRY(allocate<ThreadLock>(thread));
        lock->set_depth(inspection.locks[i].first);
        lock->set_object(resolve_handle(inspection.locks[i].second));
        return lock;
      }));
  snapshot->set_locks(locks);
  return snapshot.get();
}

}  // namespace

CARAFE_EXPORT jobject JVM_CreateThreadSnapshot(JNIEnv* env, jobject target) {
  return enter<take_snapshot>(env, target);
}

}  // namespace carafe
