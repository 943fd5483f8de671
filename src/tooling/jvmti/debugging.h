// What the functions for debuggers share: when a thread is observed (execution/interpreter/debugger.h), and what it
// has been asked to do.
//
// Only an interpreted frame can be changed. So a change is left with its thread, whose compiled frames are invalidated,
// and the thread makes it before it runs another instruction. A frame is known by its *height*: the oldest has 1.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "execution/activation.h"
#include "execution/interpreter/debugger.h"
#include "runtime/native_handles.h"
#include "runtime/safepoint.h"
#include "tooling/jvmti/functions.h"

namespace carafe::jvmti {

inline constexpr Bits needs_every_instruction =
    bits_of(JVMTI_EVENT_SINGLE_STEP, JVMTI_EVENT_METHOD_ENTRY, JVMTI_EVENT_METHOD_EXIT);
inline constexpr Bits about_exceptions = bits_of(JVMTI_EVENT_EXCEPTION, JVMTI_EVENT_EXCEPTION_CATCH);

// A value that outlasts safepoints.
class KeptValue {
 public:
  KeptValue(Value value, bool is_reference)
      : bits_(is_reference ? Value{0} : value),
        object_(is_reference ? make_global_handle(value.as<Ref<Object>>()) : nullptr) {}

  Value get() const { return object_ ? Value{resolve_handle(object_.get())} : bits_; }

 private:
  struct Delete {
    void operator()(jobject handle) const { delete_global_handle(handle); }
  };

  Value bits_;
  std::unique_ptr<_jobject, Delete> object_;
};

struct LocalChange {
  uint32_t height;
  uint16_t slot;
  KeptValue value;
};

struct FrameChange {
  enum class Kind : uint8_t {
    return_early,  // With the one value, if there is any.
    pop,           // It becomes `repeat_call` for the caller, with the arguments as the values.
    repeat_call,
  };

  Kind kind;
  uint32_t height;
  std::vector<KeptValue> values;
  uint32_t call_bci = 0;
};

// The objects that escape analysis has left out of a frame, once a debugger has asked for one. The frame goes on with
// these when it is deoptimised.
struct BuiltObjects {
  // Stays the same when a virtual thread's frames move.
  using Place = std::pair<uintptr_t, const void*>;
  static Place place_of(const Thread& thread, const Frame& frame) {
    return {reinterpret_cast<uintptr_t>(thread.continuation) - reinterpret_cast<uintptr_t>(frame.fp), frame.pc};
  }

  Place place;
  std::vector<KeptValue> objects;
};

// Others use it only while the world is stopped.
struct DebugState {
  static DebugState& of(Thread& thread);

  std::vector<LocalChange> local_changes;
  std::optional<FrameChange> frame_change;
  std::vector<BuiltObjects> built_objects;
  std::optional<KeptValue> reported_exception;  // Until it is caught.
  int hidden_steps = 0;
};

// Makes the interpreter one that can be observed. It does not exist yet.
void install_debugger();

// Without those of a carrier.
uint32_t frame_count(Thread& thread);

// After the thread's events or its DebugState have changed. It is the current one, or the world is stopped.
void update_observation(Thread& thread);
// The same for all threads, and it stops the world itself.
void update_observations(Thread& current);

// The value of the local, for which objects may have to be built. The world is stopped, or the thread is `current`.
Result<Value> read_local(Thread& current, Thread& thread, const Activation& frame, uint16_t slot);

jvalue to_jvalue(Thread& thread, BasicType type, Value value);

// Breakpoints and watchpoints. A thread that has no state yet for a method may ask the first in any state.
bool has_stopping_points(const Method& method);
void post_breakpoint(Thread& thread, Method& method, uint32_t bci);
void post_field_use(Thread& thread, const StoppedFrame& frame);
// Of an environment that is disposed of.
void clear_stopping_points(Call call);

}  // namespace carafe::jvmti
