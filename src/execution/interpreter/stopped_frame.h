// The newest frame of a thread, while it is interpreted and has called the debugger, and the ways in which it may go
// on.
#pragma once

#include "execution/generated_code.h"
#include "execution/interpreter/interpreted_frame.h"
#include "runtime/thread.h"

namespace carafe {

// The value of `observing_tables`, in a thread or a MethodState, while that is observed.
inline constexpr uint32_t observing_tables_offset = sizeof(void*) * top_count * opcode_count;

struct DebuggerRoutines {
  const void* method_entered;      // Jumped to with a new frame complete.
  const void* resume_at_template;  // Like `resume`, but at the code whose address is the result.
};
inline DebuggerRoutines debugger_routines;

class StoppedFrame : public InterpretedFrame {
 public:
  // For the frame that called C++, with all its operands in memory.
  explicit StoppedFrame(Thread& thread);

  // Counted in slots from the top.
  Value& operand(size_t depth) const { return sp_[depth]; }

  // Runs the instruction.
  const Continuation* proceed() const;
  // Returns from the method with that result, whatever monitors it holds. May reach a safepoint.
  const Continuation* return_early(Value result) const;
  // The call at `bci` has just returned. Drops its result, and stops before it again, with these operands.
  const Continuation* repeat_call(uint32_t bci, std::span<const Value> operands);
  // Throws the pending exception here.
  const Continuation* throw_here() const;

 private:
  const Continuation* run(Opcode opcode, std::span<const Value> pushed) const;
  const Continuation* continue_at(const void* pc, uint64_t result, Value* sp, std::span<const Value> pushed) const;

  Thread& thread_;
  FrameRecord* fp_;
  Value* sp_;
};

// What the interpreter calls in place of catch_in_interpreter() and quicken(), and from the observing tables.
const Continuation* catch_for_debugger(Thread& thread);
Result<void> quicken_for_debugger(Thread& thread);
const Continuation* stop_for_debugger(Thread& thread);

}  // namespace carafe
