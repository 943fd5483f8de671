// The frames of the interpreter in C++. They lie in a stack of their own, so a Java call costs no native stack.
//
//   | Frame | locals | operands ... | Frame | ...        The thread's `exit_frame` is the newest.
#pragma once

#include "object/value.h"
#include "runtime/thread.h"

namespace carafe::portable {

// While an instruction runs, `bci` names it and `top` may be lower than it was: the slots that are left still have the
// types that they had before the instruction. A native method's locals are its arguments.
struct Frame {
  Frame* caller;
  Method* method;
  Value* top;
  Value* end;
  uint32_t bci;
  uint32_t first_lock;

  Value* locals() { return reinterpret_cast<Value*>(this + 1); }
  Value* operands() { return locals() + (method->has_code() ? method->code().max_locals() : method->argument_slots); }

  template <typename T>
  static constexpr int slots_of = std::is_arithmetic_v<T> && sizeof(T) == 8 ? 2 : 1;

  template <typename T>
  void push(T value) {
    top += slots_of<T>;
    top[-1] = value;
  }
  void push(BasicType type, Value value) {
    top += carafe::slots_of(type);
    if (type != BasicType::void_) top[-1] = value;
  }
  template <typename T>
  T pop() {
    T value = top[-1].as<T>();
    top -= slots_of<T>;
    return value;
  }
  Value pop(BasicType type) {
    Value value = top[-1];
    top -= carafe::slots_of(type);
    return value;
  }
};

inline Frame* newest_frame(const Thread& thread) { return static_cast<Frame*>(thread.exit_frame); }

// Makes the new frame the newest. Throws StackOverflowError.
Result<Frame*> push_frame(Thread& thread, Method& method, std::span<const Value> arguments);
void pop_frame(Thread& thread);

// In a pause.
void visit_roots(Frame& frame, RootVisitor& visitor);

// In a pause, when the addresses of bytecode may come to mean other methods.
void forget_frame_maps();

}  // namespace carafe::portable
