#include "execution/interpreter/stopped_frame.h"

#include <array>

#include "base/thread_owned.h"
#include "execution/frame.h"
#include "execution/interpreter/debugger.h"
#include "execution/interpreter/quickening.h"
#include "execution/interpreter/superinstructions.h"
#include "execution/unwinder.h"
#include "runtime/monitors.h"

namespace carafe {
namespace {

Opcode first_part_of(Opcode opcode) {
  static const auto first_parts = [] {
    std::array<Opcode, opcode_count> table{};
    for (int each = 0; each < opcode_count; each++) table[each] = each;
    for (size_t i = 0; i < superinstructions().size(); i++) {
      table[superinstruction_opcode(i)] = superinstructions()[i].parts()[0];
    }
    return table;
  }();
  return first_parts[opcode];
}

Bytecode return_for(BasicType type) {
  switch (top_of(type)) {
    case Top::in_memory: return Bytecode::return_;
    case Top::word: return Bytecode::ireturn;
    case Top::pair: return Bytecode::lreturn;
    case Top::float_: return Bytecode::freturn;
    case Top::double_: return Bytecode::dreturn;
  }
  UNREACHABLE();
}

}  // namespace

StoppedFrame::StoppedFrame(Thread& thread)
    : InterpretedFrame(caller(thread)),
      thread_(thread),
      fp_(static_cast<FrameRecord*>(thread.exit_frame)->caller),
      sp_(reinterpret_cast<Value*>(static_cast<FrameRecord*>(thread.exit_frame) + 1)) {}

const Continuation* StoppedFrame::continue_at(const void* pc, uint64_t result, Value* sp,
                                              std::span<const Value> pushed) const {
  std::vector<Value>& image = thread_owned<std::vector<Value>, StoppedFrame>();
  thread_local Continuation continuation;
  image.assign(pushed.rbegin(), pushed.rend());
  continuation = {.fp = fp_,
                  .sp = reinterpret_cast<uint64_t*>(sp - pushed.size()),
                  .pc = pc,
                  .result = result,
                  .image = reinterpret_cast<const uint64_t*>(image.data()),
                  .image_words = image.size()};
  return &continuation;
}

const Continuation* StoppedFrame::run(Opcode opcode, std::span<const Value> pushed) const {
  static_assert(Top::in_memory == Top{});
  return continue_at(debugger_routines.resume_at_template,
                     static_cast<const uint64_t*>(routines.dispatch_tables)[opcode], sp_, pushed);
}

const Continuation* StoppedFrame::proceed() const {
  return run(first_part_of(load_acquire(reinterpret_cast<Opcode&>(instruction()))), {});
}

const Continuation* StoppedFrame::return_early(Value result) const {
  BasicType type = method().result_type;
  Rooted<Object> object{thread_, type == BasicType::reference ? result.as<Ref<Object>>() : nullptr};
  if (state().may_lock && !release_frame_monitors(thread_, first_lock(), method().is_synchronized()).ok()) {
    thread_.take_exception();
  }
  if (top_of(type) == Top::word)
    result = type == BasicType::reference ? Value{object.get()} : Value{result.as<uint32_t>()};
  const Value slots[] = {result, result};
  return run(opcode_of(return_for(type)), std::span(slots).first(slots_of(type)));
}

const Continuation* StoppedFrame::repeat_call(uint32_t bci, std::span<const Value> operands) {
  set_bci(bci);
  std::string_view descriptor = method().holder->file.member(bytecode().constant_index()).descriptor;
  return continue_at(routines.resume, 0, sp_ + slots_of(basic_type_of(result_of(descriptor)[0])), operands);
}

const Continuation* StoppedFrame::throw_here() const { return continue_at(routines.catch_exception, 0, sp_, {}); }

const Continuation* catch_for_debugger(Thread& thread) {
  if (!thread.is_unwinding_observed) return catch_in_interpreter(thread);
  StoppedFrame frame(thread);
  return debugger->exception_arrived(thread, frame);
}

Result<void> quicken_for_debugger(Thread& thread) {
  if (thread.observing_tables == 0) return quicken(thread);
  Instruction instruction = InterpretedFrame::caller(thread).bytecode();
  if (!instruction.is_invoke() && !is_field_access(instruction.code())) return quicken(thread);
  debugger->hide_steps(thread, true);
  Result<void> outcome = quicken(thread);
  debugger->hide_steps(thread, false);
  return outcome;
}

const Continuation* stop_for_debugger(Thread& thread) {
  StoppedFrame frame(thread);
  return debugger->before_instruction(thread, frame);
}

}  // namespace carafe
