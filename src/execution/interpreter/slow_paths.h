// What templates leave to C++, where the runtime has no function that they could call as it is. Each works for the
// interpreted frame that called, whose operands are in memory.
#pragma once

#include "object/linked_call.h"
#include "object/value.h"
#include "runtime/thread.h"

namespace carafe::slow_paths {

Result<void> poll(Thread& thread);
// The entry of compiled code for the loop at whose head the frame stands, or null.
const void* hot_loop(Thread& thread, const uint64_t* sp);

// `sp` has one spare word below the operands. Both return the stack pointer after the instruction.
Result<Value*> access_unusual_field(Thread& thread, Value* sp);
Result<Value*> new_multi_array(Thread& thread, Value* sp);

void lock(Thread& thread, Ref<Object> object);
Result<void> unlock(Thread& thread, Ref<Object> object);
Result<void> release_monitors(Thread& thread);

// Where `ret` goes on.
const void* instruction_after_jsr(Thread& thread, uint32_t bci);

Thrown raise_failed_call(Thread& thread, const LinkedCall& call, Class& receiver);

}  // namespace carafe::slow_paths
