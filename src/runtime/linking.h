// The step of linking that the warm cache can shorten.
#pragma once

#include "classfile/verifier.h"
#include "runtime/thread.h"

namespace carafe {

// Runs the two verifiers. A replacement gives the same verdicts, and loads the same classes in the same order.
class Verifiers {
 public:
  virtual Result<void> check_types(Class& type, ClassHierarchy& hierarchy, ClassFileError& error);
  virtual Result<void> infer_types(Thread& thread, Class& type);
};

// Only during start-up.
void link_with(Verifiers& verifiers);

}  // namespace carafe
