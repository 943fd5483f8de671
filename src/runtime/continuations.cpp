#include "runtime/continuations.h"

namespace carafe {
namespace {

bool is_oldest_of_continuation(const Method& method) {
  return method.holder == &ContinuationObject::java_class.get() && method.name() == "enter";
}

// Shows each frame with the continuation that ends in it, or null.
void walk_with_entries(Thread& thread, FunctionRef<bool(const JavaFrame&, const ContinuationEntry*)> visit) {
  const ContinuationEntry* entry = thread.continuation;
  engine->walk_frames(thread, [&](const JavaFrame& frame) {
    return visit(frame,
                 entry && is_oldest_of_continuation(*frame.method) ? std::exchange(entry, entry->older) : nullptr);
  });
}

}  // namespace

Pinning pinning_of(const Thread& thread, const ContinuationEntry& entry) {
  if (entry.pin_count != 0) return Pinning::critical_section;
  bool holds_monitors = thread.locks.top != entry.first_lock && !jdk_has(Change::monitors_unmount);
  return holds_monitors || !thread.jni_locks.empty() ? Pinning::monitor : Pinning::none;
}

// By VirtualThread's `state`, of which the higher bits say that its stack is being read.
ThreadStatus status_when_unmounted(Ref<VirtualThread> target) {
  constexpr int32_t unstarted = 0, parked = 4, timed_parked = 7, terminated = 99;
  switch (target->state() & UINT8_MAX) {
    case unstarted: return ThreadStatus::new_;
    case parked: return ThreadStatus::parked;
    case timed_parked: return ThreadStatus::timed_parked;
    case VirtualThread::blocking:
    case VirtualThread::blocked: return ThreadStatus::blocked;
    case VirtualThread::waited: return ThreadStatus::waiting;
    case VirtualThread::timed_waited: return ThreadStatus::timed_waiting;
    case terminated: return ThreadStatus::terminated;
    default: return ThreadStatus::runnable;
  }
}

void walk_frames_in_scope(Thread& thread, Handle<Object> scope, FrameVisitor visit) {
  if (!thread.continuation) return engine->walk_frames(thread, visit);
  walk_with_entries(thread, [&](const JavaFrame& frame, const ContinuationEntry* ending) {
    return visit(frame) && !(ending && ending->object.as<ContinuationObject>()->scope() == scope.get());
  });
}

void walk_current_frames(Thread& thread, FrameVisitor visit) {
  if (!thread.continuation) return engine->walk_frames(thread, visit);
  walk_with_entries(thread, [&](const JavaFrame& frame, const ContinuationEntry* ending) {
    return visit(frame) && !(ending && ending->is_virtual_thread);
  });
}

void walk_carrier_frames(Thread& thread, FrameVisitor visit) {
  bool is_virtual = false;
  for (const ContinuationEntry* entry = thread.continuation; entry; entry = entry->older)
    is_virtual |= entry->is_virtual_thread;
  walk_with_entries(thread, [&](const JavaFrame& frame, const ContinuationEntry* ending) {
    if (!is_virtual) return visit(frame);
    is_virtual = !(ending && ending->is_virtual_thread);
    return true;
  });
}

}  // namespace carafe
