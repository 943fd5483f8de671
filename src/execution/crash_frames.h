// The stack of a thread that has crashed, as lines of the report. Any of these may fault.
#pragma once

#include <string>

#include "base/function_ref.h"
#include "execution/x86_64/signal_context.h"
#include "runtime/thread.h"

namespace carafe {

using LineVisitor = FunctionRef<void(const std::string&)>;

std::string describe_crashed_method(const Method& method);
// Starts with J for compiled Java code, j for interpreted, v for a stub, V for the VM, and C for other native code.
std::string describe_machine_frame(const uint8_t* pc, FrameRecord* fp);

// From generated code, these go on through the Java frames.
void list_machine_frames(const SignalContext& context, LineVisitor visit);
// Of a thread that is not in generated code.
void list_java_frames(Thread& thread, LineVisitor visit);

}  // namespace carafe
