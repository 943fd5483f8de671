// The C++ behind the stubs of machine/stubs.h, and behind the stubs that only tier 0 and the wrappers use.
#pragma once

#include <type_traits>

#include "execution/generated_code.h"
#include "machine/stubs.h"
#include "runtime/thread.h"

namespace carafe {

// For generated code, which looks at the thread for an exception, and takes a value from the result register.
template <typename R, typename... Args>
const void* function_address(R (*function)(Args...)) {
  if constexpr (!std::is_void_v<R>) static_assert(std::is_trivially_copyable_v<R> && sizeof(R) <= 2 * sizeof(void*));
  return reinterpret_cast<const void*>(function);
}

// A preserving stub calls this, with the word that was pushed last. It returns null unless the frame is to be left.
using PreservingFunction = const Continuation* (*)(Thread & thread, Value* pushed);

// Null for the stubs that are generated code throughout.
PreservingFunction function_of(Stub stub);

namespace stub_functions {

const Continuation* forward_exception(Thread& thread);
Result<void> check_entry(Thread& thread, Method& method, uintptr_t lowest_address);
Thrown raise_null_pointer(Thread& thread);

// Null if the call must throw, which the second function then does.
Method* select_for_cache(const InlineCache& cache, Class& receiver);
Thrown raise_failed_selection(Thread& thread, Method& method, Class* bound, Class& receiver);

}  // namespace stub_functions
}  // namespace carafe
