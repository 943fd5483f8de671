// Where a class keeps what its constants were resolved to.
//
// A run resolves about a tenth of the constants that it loads, so an outcome gets its word only when it is first asked
// for. Class::resolved has a list of those for each few neighbouring constants. Any thread may add to a list, and
// nothing here reaches a safepoint.
#pragma once

#include "classfile/bytecodes.h"
#include "object/class.h"

namespace carafe {

// Gives the class a new table for its file, in which only its own name is resolved.
void start_resolving(Class& type);

// Null at first, and never moves. A method's constant has one for each kind of instruction, and each `invokedynamic`
// has its own, by its offset in the class file.
void*& outcome_of(Class& type, uint16_t index, Bytecode use = Bytecode::ldc, uint32_t site = 0);

// Whether a resolution of the constant has begun.
bool was_asked_for(const Class& type, uint16_t index);
// The world is stopped. A resolution that is under way stores its outcome where nobody finds it.
void forget_outcomes(Class& type, uint16_t index);

}  // namespace carafe
