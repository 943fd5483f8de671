// Looking for a handler may load classes, which takes stack, and the exception may be a StackOverflowError. So the
// search in an interpreted frame starts only after the newer frames are really gone.
#include "execution/unwinder.h"

#include <algorithm>

#include "base/thread_owned.h"
#include "execution/compiled/compiled_frame.h"
#include "execution/deoptimization.h"
#include "execution/interpreter/interpreted_frame.h"
#include "execution/interpreter/quickening.h"
#include "execution/parked_frames.h"
#include "execution/reserved_stack.h"
#include "execution/stack_walk.h"
#include "runtime/bytecode_errors.h"
#include "runtime/monitors.h"

namespace carafe {
namespace {

bool is_covered_by_handler(InterpretedFrame frame) {
  Code code = frame.method().code();
  uint32_t bci = code.handler_count() == 0 ? 0 : frame.bci();
  for (int i = 0; i < code.handler_count(); i++) {
    if (bci >= code.handler(i).start && bci < code.handler(i).end) return true;
  }
  return false;
}

// Null if the exception just passes through the frame.
const Continuation* unwind_into(Thread& thread, const Frame& frame) {
  if (frame.is(CodeKind::entry)) return continue_at({.fp = frame.fp, .sp = frame.sp, .pc = frame.pc});
  if (frame.is(CodeKind::interpreter)) {
    InterpretedFrame interpreted{frame.fp};
    bool stops = interpreted.state().may_lock || thread.is_unwinding_observed || is_covered_by_handler(interpreted);
    if (!stops) return nullptr;
    return continue_at({.fp = frame.fp, .sp = interpreted.empty_sp(), .pc = routines.catch_exception});
  }
  if (frame.code && frame.pc == routines.after_continuation) thread.continuation = thread.continuation->older;
  if (!frame.is(CodeKind::compiled)) return nullptr;

  CompiledFrame compiled = compiled_frame_of(frame);
  CompiledFrame::Catch catches = thread.is_unwinding_observed ? CompiledFrame::Catch::deoptimize : compiled.catches();
  if (catches == CompiledFrame::Catch::no) return nullptr;
  if (catches == CompiledFrame::Catch::landing_pad) {
    return continue_at({.fp = frame.fp,
                        .sp = compiled.stack_pointer(),
                        .pc = compiled.landing_pad(),
                        .result = thread.take_exception().bits()});
  }
  SavedRegisters all_dead{};
  Frame replaced = frame;
  replaced.registers = &all_dead;
  return deoptimize(thread, replaced);
}

// The words that are to lie below `top`.
class StackImage {
 public:
  StackImage(uint64_t* top, std::vector<uint64_t>& words) : top_(top), words_(words) { words_.clear(); }

  // Returns the new frame's pointer.
  FrameRecord* push_frame(const DeoptimizedFrame& frame, FrameRecord record) {
    MethodState& state = state_of(*frame.method);
    push_values(frame.locals);
    uint16_t max_locals = frame.method->code().max_locals();
    words_.resize(words_.size() + max_locals - frame.locals.size());
    push(record.return_address);
    push(record.caller);
    auto* fp = reinterpret_cast<FrameRecord*>(sp());
    push(&state);
    push(&instruction_at(state, frame.bci));
    words_.push_back(InterpretedFrame::locals_offset_for(max_locals) | uint64_t{frame.first_lock} << 32);
    DCHECK(sp() == InterpretedFrame{fp}.empty_sp());
    push_values(frame.stack);
    return fp;
  }

  const Continuation* finish(FrameRecord* fp, const void* pc) {
    std::reverse(words_.begin(), words_.end());
    return continue_at({.fp = fp, .sp = sp(), .pc = pc, .image = words_.data(), .image_words = words_.size()});
  }

 private:
  uint64_t* sp() const { return top_ - words_.size(); }
  void push(const void* pointer) { words_.push_back(reinterpret_cast<uintptr_t>(pointer)); }
  void push_values(const std::vector<Value>& values) {
    for (Value value : values) words_.push_back(value.as<uint64_t>());
  }

  uint64_t* top_;
  std::vector<uint64_t>& words_;
};

}  // namespace

const Continuation* unwind(Thread& thread, FrameWalker walker) {
  for (;; walker.advance()) {
    end_loan_if_left(thread, walker.frame());
    if (const Continuation* continuation = unwind_into(thread, walker.frame())) return continuation;
  }
}

const Continuation* catch_in_interpreter(Thread& thread) {
  FrameWalker walker{caller_of_runtime(thread)};
  InterpretedFrame frame{walker.frame().fp};
  if (std::optional<uint32_t> handler = find_exception_handler(thread, frame.method(), frame.bci())) {
    frame.set_bci(*handler);
    return continue_at({.fp = walker.frame().fp,
                        .sp = frame.empty_sp(),
                        .pc = routines.resume_with_exception,
                        .result = thread.take_exception().bits()});
  }
  // Whether or not this throws, there is an exception to go on with.
  if (frame.state().may_lock)
    (void)release_frame_monitors(thread, frame.first_lock(), frame.method().is_synchronized());
  restore_all_older_frames(thread);
  walker.advance();
  return unwind(thread, walker);
}

const Continuation* deoptimize(Thread& thread, const Frame& frame) {
  std::vector<DeoptimizedFrame> activations = decode_compiled_frame(thread, frame);
  if (activations.empty()) {
    restore_all_older_frames(thread);
    FrameWalker walker{frame};
    walker.advance();
    return unwind(thread, walker);
  }
  if (thread.pending_exception) activations.back().stack.clear();

  // The compiled frame's record stays, as an adapter's. But code for a loop gives its frame back to the place that it
  // came from, or a loop that keeps going back and forth would fill the stack.
  auto* top = reinterpret_cast<uint64_t*>(frame.fp);
  FrameRecord record{.caller = frame.fp, .return_address = routines.after_deoptimized};
  if (code_space::find(frame.fp->return_address)->kind == CodeKind::osr_adapter) {
    top = InterpretedFrame{frame.fp->caller}.end();
    record = *frame.fp->caller;
  }

  StackImage image{top, thread_owned<std::vector<uint64_t>, StackImage>()};
  for (const DeoptimizedFrame& caller : std::span(activations).first(activations.size() - 1)) {
    expect_result(state_of(*caller.method), caller.bci);
    record = {.caller = image.push_frame(caller, record), .return_address = routines.after_call};
  }
  FrameRecord* newest = image.push_frame(activations.back(), record);
  return image.finish(newest, thread.pending_exception ? routines.catch_exception : routines.resume);
}

}  // namespace carafe
