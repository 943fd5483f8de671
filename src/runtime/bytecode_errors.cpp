#include "runtime/bytecode_errors.h"

#include "runtime/access.h"
#include "runtime/class_versions.h"
#include "runtime/resolution.h"

namespace carafe {
namespace {

std::string_view modifier_of(const Method& method) {
  if (method.is_abstract()) return "abstract ";
  return method.is_private() ? "private " : "";
}

}  // namespace

std::string source_signature(std::string_view name, std::string_view descriptor) {
  std::string text = source_method_name("", name, descriptor);
  return text.erase(text.find(" .") + 1, 1);
}

Thrown raise_index_out_of_bounds(Thread& thread, int32_t index, int32_t length) {
  return thread.raise<ArrayIndexOutOfBoundsException>("Index {} out of bounds for length {}", index, length);
}

Thrown raise_division_by_zero(Thread& thread) { return thread.raise<ArithmeticException>("/ by zero"); }

Thrown raise_class_cast(Thread& thread, Class& actual, Class& wanted) {
  return thread.raise<ClassCastException>("class {} cannot be cast to class {} ({})", actual.external_name(),
                                          wanted.external_name(), describe_origins(actual, wanted));
}

Thrown raise_array_store(Thread& thread, Class& actual) {
  return thread.raise<ArrayStoreException>("{}", actual.external_name());
}

Thrown raise_abstract_method(Thread& thread, Method& resolved, Method* selected, Class* receiver) {
  std::string opening = "Missing implementation of";
  if (receiver) {
    opening =
        format("Receiver class {} does not define or inherit an implementation of the", receiver->external_name());
  }
  std::string signature = source_signature(resolved.name(), resolved.descriptor());
  std::string closing;
  if (selected && selected != &resolved) {
    closing = format(" Selected method is '{}{}'.", modifier_of(*selected), selected->external_name());
  }
  return thread.raise<AbstractMethodError>("{} resolved method '{}{}' of {} {}.{}", opening, modifier_of(resolved),
                                           signature, kind_name(*resolved.holder), resolved.holder->external_name(),
                                           closing);
}

std::optional<uint32_t> find_exception_handler(Thread& thread, Method& method, uint32_t bci) {
  Code code = method.code();
  ClassVersion holder(*method.holder);
  Rooted<Throwable> exception{thread, thread.take_exception()};
  // A loop may have no backward branch, only a handler that lies before what throws.
  thread.poll();
  std::optional<uint32_t> found;
  for (int i = 0; i < code.handler_count() && !found; i++) {
    ExceptionHandler entry = code.handler(i);
    if (bci < entry.start || bci >= entry.end) continue;
    if (entry.catch_type == 0) {
      found = entry.handler;
    } else if (Result<Class*> caught = resolve_class(thread, *holder, entry.catch_type); caught.ok()) {
      if (exception->is_instance_of(*caught.value())) found = entry.handler;
    } else {
      // Going on with the later entries alone cannot fail on this one for ever.
      exception = thread.take_exception();
      bci = entry.handler;
    }
  }
  thread.pending_exception = exception.get();
  return found;
}

}  // namespace carafe
