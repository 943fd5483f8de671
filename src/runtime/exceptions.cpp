// How the VM makes the exceptions that it throws.
#include "runtime/allocation.h"
#include "runtime/backtrace.h"
#include "runtime/initialization.h"
#include "runtime/lifetime.h"
#include "runtime/out_of_memory.h"
#include "runtime/strings.h"
#include "runtime/vm.h"

namespace carafe {
namespace {

// Thrown, without a trace, when there is no room for another.
const Ref<Object>* spare_out_of_memory_error = nullptr;

[[noreturn]] void fail_early(std::string_view type, std::string_view message) {
  fail_start_up(format("{}: {}", dotted(type), message));
}

// Runs no constructor.
template <typename T>
Result<Ref<T>> make_bare_error(Thread& thread, std::string_view message) {
  Rooted<String> text{thread};
  if (!message.empty()) text = TRY(make_string(thread, message));
  Ref<T> error = TRY(allocate<T>(thread));
  error->set_detail_message(text.get());
  return error;
}

template <typename T>
Result<Ref<T>> make_traced_error(Thread& thread, std::string_view message) {
  Rooted<T> error{thread, TRY(make_bare_error<T>(thread, message))};
  fill_in_stack_trace(thread, error);
  return error.get();
}

// The error may keep the class library from restoring them. It then finds them on the stack.
void forget_scoped_values(Thread& thread) {
  if (!jdk_has(Change::virtual_threads) || !thread.thread_object) return;
  thread.scoped_value_cache = nullptr;
  thread.current_object()->set_scoped_value_bindings(nullptr);
}

}  // namespace

Result<void> prepare_exceptions(Thread& thread) {
  TRY(StackOverflowError::java_class.initialize(thread));
  Ref<Object> error = TRY(make_bare_error<OutOfMemoryError>(thread, "Java heap space"));
  spare_out_of_memory_error = &Lifetime::permanent().add_root(error);
  return {};
}

Thrown Thread::raise(JavaClass& type, const std::optional<std::string>& message, Handle<Throwable> cause) {
  if (is_quiet) return {};
  if (!spare_out_of_memory_error) fail_early(type.name(), message.value_or(""));
  pending_exception = nullptr;
  return raise(*TRY(type.load(*this)), message, cause);
}

Thrown Thread::raise(Class& type, const std::optional<std::string>& message, Handle<Throwable> cause) {
  if (is_quiet) return {};
  pending_exception = nullptr;
  TRY(initialize_class(*this, type));
  Rooted<Throwable> exception{*this, TRY(allocate_instance(*this, type)).as<Throwable>()};
  std::string_view descriptor = message ? "(Ljava/lang/String;)V" : "()V";
  Method* constructor = type.find_declared_method("<init>", descriptor);
  if (!constructor)
    return raise<NoSuchMethodError>("'{}'", source_method_name(type.external_name(), "<init>", descriptor));
  if (message) {
    Rooted<String> text{*this, TRY(make_string(*this, *message))};
    TRY(call(*this, *constructor, exception, text));
  } else {
    TRY(call(*this, *constructor, exception));
  }
  if (cause) exception->set_cause(cause.get());
  return raise(exception.get());
}

Thrown Thread::raise_stack_overflow() {
  if (is_quiet) return {};
  if (!spare_out_of_memory_error) fail_early("java/lang/StackOverflowError", "the stack is too small");
  forget_scoped_values(*this);
  pending_exception = nullptr;
  return raise(TRY(make_traced_error<StackOverflowError>(*this, "")));
}

Thrown Thread::raise_out_of_memory(std::string_view message) {
  if (is_quiet) return {};
  if (!spare_out_of_memory_error) fail_early("java/lang/OutOfMemoryError", message);
  act_on_out_of_memory(*this, message);
  forget_scoped_values(*this);
  if (is_making_out_of_memory_error_) return raise(*spare_out_of_memory_error);
  pending_exception = nullptr;
  is_making_out_of_memory_error_ = true;
  Result<Ref<OutOfMemoryError>> error = make_traced_error<OutOfMemoryError>(*this, message);
  is_making_out_of_memory_error_ = false;
  return error.ok() ? raise(error.value()) : Thrown{};
}

}  // namespace carafe
