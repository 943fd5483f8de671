// The instructions for the operations of ir/vector_steps.h, both in a `vector_loop` and as nodes of their own.
#pragma once

#include "compiler/x86_64/code_emitter.h"

namespace carafe::x86_64 {

using compiler::Lanewise;
using compiler::VectorOp;

// None if the processor has no such instruction.
Vector instruction_for(const Lanewise& operation);
// The one that puts so many bytes into every lane.
Vector broadcast_of(int size);

// For an operation that takes one or two vectors and gives one. Of one that takes one, `b` is `a` again, or for a
// conversion that widens the memory that it comes from.
void emit_lanewise(CodeEmitter& code, const Lanewise& operation, Xmm to, Xmm a, XmmOperand b);

// The bytes from zero up, as many as a vector has.
Address lane_numbers(CodeEmitter& code);

}  // namespace carafe::x86_64
