// The frames that a Throwable remembers, and the StackTraceElements that are made of them on demand.
//
// Most traces are never looked at, so `backtrace` is one long[] with a word for each frame, and no name or line is
// looked up until somebody asks.
#pragma once

#include "runtime/thread.h"

namespace carafe {

struct StackTraceElement : Object {
  JAVA_CLASS("java/lang/StackTraceElement");
  JAVA_FIELD(Ref<ClassMirror>, holder, "declaringClassObject");
  JAVA_FIELD(Ref<String>, loader_name, "classLoaderName");
  JAVA_FIELD(Ref<String>, module_name, "moduleName");
  JAVA_FIELD(Ref<String>, module_version, "moduleVersion");
  JAVA_FIELD(Ref<String>, class_name, "declaringClass");
  JAVA_FIELD(Ref<String>, method_name, "methodName");
  JAVA_FIELD(Ref<String>, file_name, "fileName");
  JAVA_FIELD(int32_t, line_number, "lineNumber");
};

struct CodePosition {
  Method* method;
  uint32_t bci;
};

// Sets `backtrace` and `depth` from the current stack, without the frames that fill it in or construct the throwable.
// Runs no Java code, and leaves the trace empty if there is no memory for it. Any pending exception stays as it is.
void fill_in_stack_trace(Thread& thread, Handle<Throwable> throwable);

// Of a throwable's `backtrace`, newest first.
std::vector<CodePosition> remembered_frames(Ref<Object> backtrace);
// Where the throwable was made; nothing if that frame was left out of the trace.
std::optional<CodePosition> origin_of(Ref<Throwable> throwable);

// The newest `limit` frames of the platform thread, or of the virtual one that it carries. `target` is the current
// thread, or the world is stopped.
std::vector<CodePosition> capture_frames(Thread& target, size_t limit = SIZE_MAX, bool of_virtual_thread = false);

Result<void> describe_frame(Thread& thread, Handle<StackTraceElement> element, CodePosition position);
// A StackTraceElement[].
Result<Ref<ObjectArray>> make_stack_trace(Thread& thread, std::span<const CodePosition> frames);

std::optional<std::string_view> source_file_of(const Class& type);
// As in a StackTraceElement: -1 if it is unknown, and -2 in a native method.
int line_number_of(CodePosition position);
// "java.lang.Thread.run(Thread.java:840)"
std::string frame_text(CodePosition position);

// Prints the throwable and its causes on standard error without running Java code, for failures during start-up.
void print_throwable(Ref<Throwable> throwable);

}  // namespace carafe
