// What each processor's part of this layer generates. Everything else in the layer is portable.
#pragma once

#include "execution/call_shape.h"
#include "execution/fast_natives.h"
#include "execution/frame.h"
#include "execution/interpreter/interpreted_frame.h"

namespace carafe {

// Where a thread goes on when it does not return to its caller. The stack may be rewritten on the way, which C++ cannot
// do, as its own frames are in the way.
struct Continuation {
  FrameRecord* fp;
  uint64_t* sp;
  const void* pc;
  uint64_t result;
  const uint64_t* image;  // Copied to `sp`.
  size_t image_words;
};

// Both result registers.
struct RawResult {
  uint64_t general;
  double floating;
};

// An entry frame keeps there the `exit_frame` that leads to the older Java frames.
inline constexpr int32_t previous_exit_frame_offset = -8;
// A synchronized native method keeps there its `first_lock`.
inline constexpr int32_t native_first_lock_offset = saved_registers_offset - 8;

struct Routines {
  RawResult (*call_java)(ThreadContext& thread, Method& method, const Value* arguments, size_t count);

  // By Convention. Each holds the arguments while it calls into C++, and then calls the method again.
  const void* link_entry[2];
  const void* check_entry;  // These two are for interpreted calls.
  const void* hot_entry;

  // Jumped to with a return address on top. The first calls a C++ function for the caller, and the second throws the
  // pending exception in it.
  const void* call_runtime;
  const void* forward_exception;
  const void* continue_elsewhere;  // Jumped to with a Continuation* as the result.

  const void* enter_loop;            // Turns an interpreted frame into an osr_adapter.
  const uint8_t* after_deoptimized;  // Where the outermost deoptimised frame returns to.

  const void* after_reserved_stack;   // See execution/reserved_stack.h.
  const uint8_t* after_continuation;  // Where a continuation's oldest frame returns to. Null until one has run.
  const uint8_t* return_barrier;      // See execution/parked_frames.h.
  // Each returns from the exit frame that it is given: a preserving one, or one that a template called.
  const void* return_preserving;
  const void* return_into_interpreter;

  // In the interpreter. Each takes its place in the bytecode from the frame.
  const void* dispatch_tables;
  const void* lock_method;
  const void* resume;
  const void* resume_with_exception;  // The exception is in the result register.
  const void* catch_exception;        // Looks for a handler of the pending one.
  const void* throw_null_pointer;     // For the fault handler.
  const uint8_t* after_call;          // The return address of an invoke instruction.
};

[[gnu::visibility("hidden")]] extern Routines routines;

// Once, in this order. They fill in `routines` and `stub_addresses`.
void generate_stubs();
void generate_interpreter();

// The entries of methods. Each serves every method with the same shape, linker or frame.
const void* generate_interpreter_entry(FrameShape shape);
const void* generate_adapter(const CallShape& shape, Convention caller);
const void* generate_linker(Linker linker, const CallShape& shape, Convention caller);
const void* generate_native_wrapper(const CallShape& shape, Convention caller);
// For interpreted callers. `wrapper` takes the calls that the function declines.
const void* generate_fast_native_entry(FastNative function, const CallShape& shape, const void* wrapper);
// The same for a leaf, in front of the method's own entry.
const void* generate_leaf_entry(const void* leaf, const CallShape& shape, const void* own_entry);

// Where the argument is that a frame with arguments took by the compiled convention.
void for_each_compiled_argument(const Frame& frame, const CallShape& shape, FunctionRef<void(BasicType, Value&)> visit);

}  // namespace carafe
