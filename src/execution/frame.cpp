#include "execution/frame.h"

#include "execution/generated_code.h"
#include "execution/interpreter/interpreted_frame.h"
#include "execution/reserved_stack.h"

namespace carafe {
namespace {

// Where the caller's own words begin, above the arguments that the frame took from an operand stack.
uint64_t* caller_sp(const Frame& frame) {
  if (frame.is(CodeKind::interpreter) || frame.is(CodeKind::osr_adapter)) return InterpretedFrame{frame.fp}.end();
  if (frame.code) return frame.above_record() + frame.code->operand_slots;
  bool has_operands = frame.is(ExitKind::before_interpreted_entry) || frame.is(ExitKind::native_from_interpreted);
  return frame.above_record() + (has_operands ? frame.exit_method().argument_slots : 0);
}

}  // namespace

void FrameWalker::advance() {
  if (frame_.is(CodeKind::entry)) return start_at_exit(frame_.at<void*>(previous_exit_frame_offset));
  const uint8_t* pc = frame_.fp->return_address;
  if (pc == routines.after_reserved_stack) [[unlikely]]
    pc = replaced_return_address(frame_.fp);
  const CodeBlob* code = code_space::find(pc);
  CHECK(code != nullptr && code->kind != CodeKind::stub);
  frame_ = {
      .fp = frame_.fp->caller,
      .sp = caller_sp(frame_),
      .pc = pc,
      .code = code,
      .registers = frame_.is(ExitKind::preserving) ? &frame_.at<SavedRegisters>(saved_registers_offset) : nullptr,
  };
}

Frame caller_of_runtime(const ThreadContext& thread) {
  FrameWalker walker{thread};
  walker.advance();
  return walker.frame();
}

}  // namespace carafe
