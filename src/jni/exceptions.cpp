// JNI's functions that throw, inspect and clear exceptions.
#include "jni/functions.h"
#include "runtime/calls.h"
#include "runtime/initialization.h"
#include "runtime/strings.h"

namespace carafe {
namespace {

constinit JavaMethod print_stack_trace{Throwable::java_class, "printStackTrace", "()V"};

jint throw_object(Thread& thread, Ref<Object> exception) {
  if (!exception) return JNI_ERR;
  thread.pending_exception = exception;
  return JNI_OK;
}

// Yields JNI_OK in any case, like HotSpot: an exception is pending, if not the one that was asked for.
Result<jint> throw_new(Thread& thread, Class& type, const char* message) {
  TRY(check_instantiable(thread, type, /*for_reflection=*/true));
  return thread.raise(type, message ? std::optional<std::string>(message) : std::nullopt);
}

Ref<Object> pending_exception(Thread& thread) { return thread.pending_exception; }
void clear_exception(Thread& thread) { thread.pending_exception = nullptr; }

// Needs no transition, since a collection changes the reference but never whether it is null.
jboolean has_exception(JNIEnv* env) {
  const volatile auto& bits = reinterpret_cast<const uintptr_t&>(Thread::of(env).pending_exception);
  return bits != 0 ? JNI_TRUE : JNI_FALSE;
}

void describe_exception(Thread& thread) {
  Rooted exception{thread, thread.take_exception()};
  if (!exception || ThreadDeath::java_class.has_instance(exception.get())) return;
  print_error("Exception in thread \"{}\" ", thread.object() ? to_modified_utf8(thread.object()->name()) : "");
  if (!call_virtual(thread, print_stack_trace, exception).ok()) clear_exception(thread);
}

[[noreturn]] void fatal_error(JNIEnv*, const char* message) { fatal("FATAL ERROR in native method: {}", message); }

}  // namespace

void add_exception_functions(JniTable& table) {
  table.Throw = entered<throw_object>;
  table.ThrowNew = entered<throw_new>;
  table.ExceptionOccurred = entered<pending_exception>;
  table.ExceptionClear = entered<clear_exception>;
  table.ExceptionCheck = has_exception;
  table.ExceptionDescribe = entered<describe_exception>;
  table.FatalError = fatal_error;
}

}  // namespace carafe
