// Class initialization (JVMS 5.5): runs a class's <clinit> at most once, on first active use.
//
//   loaded --> linked --> initializing --> initialized
//                                     \--> erroneous
//
// The hard case is re-entry: the initializing thread may use the class early while all others wait, so generated code
// keeps its check until the state is `initialized`.
#pragma once

#include "runtime/thread.h"

namespace carafe {

// Verifies and prepares the class and its supertypes (JVMS 5.4).
Result<void> link_class(Thread& thread, Class& type);

// Verification alone, as the flags ask for it. Redefinition checks a new version so.
Result<void> verify_class(Thread& thread, Class& type);

Result<void> run_initialization(Thread& thread, Class& type);

// Returns when the class is initialised, or is being initialised by this thread.
inline Result<void> initialize_class(Thread& thread, Class& type) {
  if (type.is_initialized() || type.initializing_thread == &thread) [[likely]]
    return {};
  return run_initialization(thread, type);
}

// For a linked class that no other thread knows, and whose static fields the caller has set.
void mark_initialized(Class& type);

// Throws InstantiationError, or for reflection InstantiationException, unless `new` may name the class.
Result<void> check_instantiable(Thread& thread, Class& type, bool for_reflection);

}  // namespace carafe
