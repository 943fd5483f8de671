// What the runtime needs of whatever runs bytecode.
#pragma once

#include "base/function_ref.h"
#include "object/value.h"
#include "runtime/thread.h"

namespace carafe {

// One activation of a method, whether it is interpreted, compiled, inlined or native. Linkers have none.
struct JavaFrame {
  Method* method;
  uint32_t bci;         // Zero for a native method.
  uint32_t first_lock;  // The frame holds the lock stack's entries above this index, up to its callee's.
};

using FrameVisitor = FunctionRef<bool(const JavaFrame&)>;

// Why a continuation cannot leave its carrier, as Continuation.pinnedReason numbers it.
enum class Pinning : int32_t { none = 0, critical_section = 2, native_frame = 3, monitor = 4 };

struct StackChunk;

// A parked continuation's part of the lock stack, and the monitor that it is entering or waiting on.
struct ParkedMonitors {
  std::vector<uint64_t> locks;
  Ref<Object> blocker;
};

class Engine {
 public:
  // Sets the method's entries. Called once for each, before it can run.
  virtual void link(Method& method) = 0;

  // Runs exactly this method, and takes the arguments before any safepoint. The caller has checked the stack, and has
  // initialised the holder of a static method. A result narrower than an int is extended to one.
  virtual Result<Value> call(Thread& thread, Method& method, std::span<const Value> argument_slots) = 0;

  // From the newest frame, until `visit` returns false. `thread` is the current one, or the world is stopped. For the
  // current thread, `visit` may reach a safepoint and call Java.
  virtual void walk_frames(Thread& thread, FunctionRef<bool(const JavaFrame&)> visit) = 0;
  // A live local that holds a reference, in the current thread's frame that walk_frames visits after `depth` others.
  // Reaches no safepoint.
  virtual Ref<Object> reference_local(Thread& thread, size_t depth, uint16_t index) = 0;
  virtual void visit_frame_roots(Thread& thread, RootVisitor& visitor) = 0;
  // Shows the lifetimes that the thread's frames need. The world is stopped.
  virtual void visit_running_lifetimes(Thread& thread, FunctionRef<void(Lifetime&)> visit) {
    walk_frames(thread, [&](const JavaFrame& frame) {
      visit(*frame.method->holder->lifetime);
      return true;
    });
  }

  // Without continuations, the class library gives each virtual thread a platform thread, and calls none of these.
  virtual bool has_continuations() { return false; }
  // Whether native code or the VM has called Java since the current thread's continuation was entered.
  virtual bool has_native_frames(Thread&, const ContinuationEntry&) { return true; }
  // Moves the frames of the newest continuation into the heap, with its monitors and the thread's `waiter`. The stub
  // that called the VM then returns to the continuation's caller.
  virtual Result<Pinning> unmount(Thread&) { return Pinning::native_frame; }
  // `visit` must not reach a safepoint. A frame's `first_lock` counts in `monitors`, which is filled first.
  virtual void walk_parked_frames(Ref<StackChunk>, ParkedMonitors& /*monitors*/, FrameVisitor) {}

  // The references that compilations hold.
  virtual void visit_code_roots(RootVisitor&) {}
  // The class has just entered the hierarchy, and has no instance yet. Called with hierarchy_mutex() held.
  virtual void class_added(Thread&, Class&) {}
  // In a pause: some classes have `is_unloaded`, and are about to be freed.
  virtual void classes_unloaded() {}
  // In a pause: the indexes of all unloaded classes are about to be given out again.
  virtual void forget_unloaded_indexes() {}
  // The target has just been changed. Called with hierarchy_mutex() held.
  virtual void call_site_changed(Thread&, Handle<CallSite>) {}
  // The class library is up, so that threads may be started.
  virtual Result<void> start(Thread&) { return {}; }
  // The VM is about to exit.
  virtual void stop() {}

  struct Statistics {
    int64_t compile_nanos = 0;
    size_t code_bytes = 0;
  };
  virtual Statistics statistics() { return {}; }

 protected:
  ~Engine() = default;
};

// Set once, before any class is loaded.
[[gnu::visibility("hidden")]] extern Engine* engine;

}  // namespace carafe
