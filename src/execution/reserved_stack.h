// @ReservedStackAccess: a critical section of the class library, such as ReentrantLock's, that runs out of stack is
// lent a little more. The StackOverflowError is thrown when its frame returns, which is made to return to a stub.
#pragma once

#include "execution/frame.h"
#include "runtime/thread.h"

namespace carafe {

// For a thread that has reached its limit. False unless it is in such a section, and has not been lent any yet.
bool lend_reserved_stack(Thread& thread);
bool has_borrowed_stack();

// What that stub calls.
Thrown raise_delayed_overflow(Thread& thread);
// An exception has come to this frame, and may so have ended the section.
void end_loan_if_left(Thread& thread, const Frame& frame);

// The return address that the stub's has replaced, on the stack that has this record.
const uint8_t* replaced_return_address(const FrameRecord* record);

}  // namespace carafe
