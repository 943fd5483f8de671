// What the stack walker, the unwinder, the fault handler and deoptimisation ask of a compiled method.
//
// Code for a loop (on-stack replacement) is called like a static method with two arguments, the addresses of local 0
// and of operand slot 0 of the interpreted frame. Slot n is a Value at `address - 8 * n`. It reads them before its
// first safepoint, does not check the stack, takes over the frame's monitors, and returns the method's result.
#pragma once

#include <vector>

#include "execution/frame.h"
#include "runtime/engine.h"

namespace carafe {

// An interpreted frame that deoptimisation is to make.
struct FrameState {
  Method* method;
  uint32_t bci;
  uint32_t lock_count;        // The monitors that it holds, a synchronized method's own included.
  std::vector<Value> locals;  // Those that are missing at the end are dead.
  // From the bottom. A frame that is in a call has neither the call's operands nor its result. Any other is about to
  // run the instruction at `bci`; so after a call has returned, that is the next one, and the result is on the stack.
  std::vector<Value> stack;
};

// Nothing here may reach a safepoint but the visitor of scopes.
class InstalledCode : public CodeBlob {
 public:
  // The activations in the frame, the innermost first, until `visit` returns false; and that is then the result.
  virtual bool visit_scopes(const Frame& frame,
                            FunctionRef<bool(Method& method, uint32_t bci, uint32_t lock_count)> visit) const = 0;
  virtual void visit_roots(const Frame& frame, RootVisitor& visitor) const = 0;

  // Where the frame goes on when its call throws, with the stack pointer as after the call. Null if it has no handler
  // there and holds no monitor.
  virtual const uint8_t* landing_pad(const uint8_t* return_address) const = 0;
  // Where to go on, with all registers as they are, after the instruction touched null. Null if it should not have.
  // Called in a signal handler.
  virtual const uint8_t* null_handler(const uint8_t* pc) const = 0;

  // The frame is about to be replaced, and has `registers`. Gives its activations, the outermost first. If the thread
  // has a pending exception, the innermost is to throw that at the `bci` of the call, and its stack is ignored; the
  // registers are then meaningful only if it called a preserving stub.
  virtual std::vector<FrameState> deoptimize(Thread& thread, const Frame& frame) const = 0;

  Method* method = nullptr;
  uint32_t frame_size = 0;  // In bytes.

 protected:
  InstalledCode() { kind = CodeKind::compiled; }
  ~InstalledCode() = default;
};

inline const InstalledCode& installed_code_of(const Frame& frame) {
  DCHECK(frame.is(CodeKind::compiled));
  return static_cast<const InstalledCode&>(*frame.code);
}

}  // namespace carafe
