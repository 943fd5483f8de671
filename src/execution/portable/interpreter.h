// The interpreter in portable C++: the reference that the faster tiers are tested against. It rewrites and caches
// nothing, and asks the runtime each time.
#pragma once

#include "classfile/instruction.h"
#include "execution/portable/frame.h"

namespace carafe::portable {

// One call from the VM into Java, with all the Java calls below it.
class Interpreter {
 public:
  explicit Interpreter(Thread& thread) : thread_(thread), base_(newest_frame(thread)), frame_(base_) {}

  Result<Value> run(Method& method, std::span<const Value> arguments);

 private:
  // interpreter.cpp: each leaves `bci` at the instruction to run next, or if it throws, at its own.
  Result<void> run_frames();
  template <Bytecode code>
  Result<void> step(Instruction instruction);
  template <Bytecode code>
  Result<void> transfer_control(Instruction instruction);
  template <Bytecode code>
  Result<void> operate(Instruction instruction);
  template <Bytecode code>
  Result<void> calculate();
  template <Bytecode code>
  Result<void> access_element();
  Result<void> jump(uint32_t target);
  void duplicate(int count, int skipped);

  // objects.cpp
  Result<void> load_constant(uint16_t index);
  Result<void> access_field(Bytecode code, uint16_t index);
  Result<void> allocate(Instruction instruction);
  Result<void> test_type(Bytecode code, uint16_t index);
  Result<void> use_monitor(Bytecode code);

  // calls.cpp
  Result<void> invoke();
  Result<void> enter(Method& method, std::span<const Value> arguments);
  Result<void> leave(Value result);
  // Returns false if the exception leaves this interpreter.
  bool unwind();
  void switch_to(Frame* frame);

  Class& current_class() const { return *frame_->method->holder; }

  Thread& thread_;
  Frame* const base_;  // Belongs to an outer Interpreter, if there is one.
  Frame* frame_;
  Bytes code_;
  Value result_{};
};

}  // namespace carafe::portable
