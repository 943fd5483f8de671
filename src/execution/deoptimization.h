// Between interpreted and compiled frames, both ways.
//
// Code for a loop (on-stack replacement) is called like a static method whose one argument is the address of the
// interpreted frame's local 0; local n is the Value at `address - 8 * n`. It reads them before its first safepoint,
// does not check the stack, takes over the frame's monitors, and returns the method's result.
#pragma once

#include <vector>

#include "execution/frame.h"
#include "runtime/engine.h"

namespace carafe {

// An interpreted frame that deoptimisation is to make.
struct DeoptimizedFrame : JavaFrame {
  std::vector<Value> locals;  // Those that are missing at the end are dead.
  // From the bottom. A frame that is in a call has neither the call's operands nor its result. The newest frame is
  // about to run the instruction at `bci`, or throws the pending exception there.
  std::vector<Value> stack;
};

// The activations of a compiled frame that has called Stub::deoptimize, or a preserving stub that threw: the outermost
// first. The frame has `registers`. May collect. If there is no room for the objects that
// the code did not allocate, gives none, with the frame's monitors released and an OutOfMemoryError pending. Defined in
// execution/compiled.
std::vector<DeoptimizedFrame> decode_compiled_frame(Thread& thread, const Frame& frame);

}  // namespace carafe
