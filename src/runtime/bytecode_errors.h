// The exceptions that instructions throw, with the same texts in every tier.
#pragma once

#include "runtime/thread.h"

namespace carafe {

// "void sleep(long, int)"
std::string source_signature(std::string_view name, std::string_view descriptor);

Thrown raise_index_out_of_bounds(Thread& thread, int32_t index, int32_t length);
Thrown raise_division_by_zero(Thread& thread);
Thrown raise_class_cast(Thread& thread, Class& actual, Class& wanted);
Thrown raise_array_store(Thread& thread, Class& actual);
// `selected` is abstract. The receiver is null for a call that was not dispatched.
Thrown raise_abstract_method(Thread& thread, Method& resolved, Method* selected, Class* receiver);

// The handler in `method` for the pending exception, thrown at `bci`. If a catch type fails to resolve, that error
// becomes the pending one and the search goes on from that handler.
std::optional<uint32_t> find_exception_handler(Thread& thread, Method& method, uint32_t bci);

}  // namespace carafe
