// Continuations, on which the class library builds virtual threads, as the runtime sees them. The engine moves their
// frames between a stack and the heap.
//
// A mounted continuation's frames lie on its carrier's stack, and Continuation.enter is the oldest of them.
#pragma once

#include "runtime/engine.h"

namespace carafe {

// The frames of a continuation that is not mounted. It is empty while `newest_frame` is zero.
struct StackChunk : Object {
  JAVA_CLASS("jdk/internal/vm/StackChunk");
  JAVA_FIELD(Ref<StackChunk>, older, "parent");
  JAVA_FIELD(int32_t, room, "size");  // The words of stack that the frames take, with the older ones.
  JAVA_FIELD(int32_t, newest_frame, "sp");
  JAVA_FIELD(Ref<LongArray>, words, "$words");
  JAVA_FIELD(Ref<ObjectArray>, references, "$references");
};

struct ContinuationObject : Object {
  JAVA_CLASS("jdk/internal/vm/Continuation");
  JAVA_FIELD(Ref<Object>, scope, "scope");
  JAVA_FIELD(Ref<StackChunk>, chunk, "tail");
};

struct VirtualThread : ThreadObject {
  // The values of `state` that the VM reads or writes, with Change::monitors_unmount.
  enum State : int32_t {
    running = 2,
    blocking = 12,
    blocked = 13,
    waiting = 15,
    waited = 16,
    timed_waiting = 17,
    timed_waited = 18,
  };

  JAVA_CLASS("java/lang/VirtualThread");
  JAVA_FIELD(Ref<ContinuationObject>, continuation, "cont");
  JAVA_FIELD(Ref<ThreadObject>, carrier, "carrierThread");
  JAVA_FIELD(int32_t, state, "state");
  JAVA_FIELD(int64_t, timeout, "timeout");
  JAVA_FIELD(bool, is_notified, "notified");
  JAVA_FIELD(bool, may_unblock, "blockPermit");
  JAVA_FIELD(bool, is_listed, "onWaitingList");
  JAVA_FIELD(Ref<VirtualThread>, next_listed, "next");
};

// Why the newest continuation cannot leave the stack, as far as that does not depend on its frames.
Pinning pinning_of(const Thread& thread, const ContinuationEntry& entry);

ThreadStatus status_when_unmounted(Ref<VirtualThread> target);

// As Engine::walk_frames. The first ends with the newest continuation of that scope, if any.
void walk_frames_in_scope(Thread& thread, Handle<Object> scope, FrameVisitor visit);
// The frames of the thread that Thread.currentThread() would give.
void walk_current_frames(Thread& thread, FrameVisitor visit);
// The frames of the platform thread, without those of a virtual thread that it carries.
void walk_carrier_frames(Thread& thread, FrameVisitor visit);

}  // namespace carafe
