// A Java thread as agents see it: a platform thread, or a virtual one that may be mounted on one.
#pragma once

#include <optional>
#include <vector>

#include "execution/interpreter/debugger.h"
#include "runtime/backtrace.h"
#include "runtime/engine.h"
#include "runtime/safepoint.h"
#include "tooling/jvmti/functions.h"

namespace carafe::jvmti {

// The world is stopped, or the thread is the current one. Good until the next safepoint.
struct LiveThread {
  // Null unless it is alive.
  static std::optional<LiveThread> of(Thread& current, Ref<ThreadObject> object);

  // Fills in its monitors before it shows a frame.
  void walk(ParkedMonitors& monitors, FrameVisitor visit) const;
  std::vector<CodePosition> frames(size_t limit = SIZE_MAX) const;
  // Whether its frames are the newest on the host's stack.
  bool is_running() const { return host && host->thread_object == object; }
  bool is_suspended() const;
  void set_suspended(bool is_suspended) const;

  Ref<ThreadObject> object;
  Thread* host;  // Null for a virtual thread that is not mounted.
};

// Stops the world, unless the target is the caller.
template <typename Use>
jvmtiError with_live_thread(Call call, Handle<ThreadObject> target, Use use) {
  std::optional<StoppedWorld> world;
  if (target.get() != call.thread.thread_object) world.emplace(call.thread);
  std::optional<LiveThread> thread = LiveThread::of(call.thread, target.get());
  return thread ? use(*thread) : JVMTI_ERROR_THREAD_NOT_ALIVE;
}

// The record cannot go meanwhile. Neither this nor `use` reaches a safepoint.
jvmtiError with_record(Thread& current, Ref<ThreadObject> object, FunctionRef<void(ThreadRecord&)> use);

// The platform threads that have a Thread object. Good until the next safepoint.
std::vector<Ref<ThreadObject>> platform_threads();

// As GetThreadState gives it. The world is stopped, or the thread is the current one.
jint state_of_thread(Thread& current, Ref<ThreadObject> object);

// The carrier takes on the virtual thread's record and suspension, or gives them back.
void move_virtual_thread(Thread& carrier, Handle<ThreadObject> object, VirtualThreadEvent event);

}  // namespace carafe::jvmti
