// What the template engine tells a debugger. `debugger` is set before any code is generated, or never, so without one
// no instruction is spent on it.
//
// With one, the interpreter has a second set of dispatch tables, whose every entry calls before_instruction(). A frame
// uses those while its thread or its method is *observed*, which it finds out after each call and each poll. An
// observed thread enters no compiled code, and an observed method has none.
#pragma once

#include <vector>

#include "base/function_ref.h"
#include "runtime/thread.h"

namespace carafe {

class StoppedFrame;
struct Continuation;
struct DeoptimizedFrame;
struct Frame;

enum class VirtualThreadEvent : uint8_t {
  mounting,  // The carrier is still the current thread.
  started,
  ending,
  unmounted,  // The carrier is the current thread again.
};

class Debugger {
 public:
  // The newest frame's method has just begun, on a thread that is observed.
  virtual void method_entered(Thread& thread) = 0;
  // It is native and has returned or thrown. A reference result is a JNI reference.
  virtual void native_returned(Thread& thread, uint64_t result) = 0;

  // Each of these two returns what one of the frame's functions gave.
  virtual const Continuation* before_instruction(Thread& thread, StoppedFrame& frame) = 0;
  // The pending exception has reached the frame, whose operands are gone.
  virtual const Continuation* exception_arrived(Thread& thread, StoppedFrame& frame) = 0;

  // The VM runs Java code to resolve a field or a method between these two calls. The thread is observed.
  virtual void hide_steps(Thread& thread, bool is_hidden) = 0;
  virtual void virtual_thread_moved(Thread& carrier, Handle<ThreadObject> object, VirtualThreadEvent event) = 0;
  // A compiled frame of the thread is being deoptimised. Shows the objects that were built for it earlier, if any.
  virtual void take_built_objects(Thread& thread, const Frame& frame, FunctionRef<void(Ref<Object>)> visit) = 0;
  // Deoptimisation has read the frame, with zero in each local that the code did not keep. It reaches no safepoint.
  virtual void frame_read(DeoptimizedFrame& frame, const std::vector<bool>& is_kept) = 0;
  // Asked on any thread, in any state.
  virtual bool observes(const Method& method) = 0;

 protected:
  ~Debugger() = default;
};

[[gnu::visibility("hidden")]] inline Debugger* debugger = nullptr;

// An interpreted entry that goes on to one of two, by whether the thread is observed.
const void* generate_observable_entry(const void* usual, const void* observed);

inline void report_method_entry(Thread& thread) { debugger->method_entered(thread); }
inline void report_native_return(Thread& thread, uint64_t result) { debugger->native_returned(thread, result); }

}  // namespace carafe
