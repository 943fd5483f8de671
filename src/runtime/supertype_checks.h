// What a class must satisfy towards its supertypes (JVMS 5.3.5): that they are accessible, of the right kind, neither
// final nor sealed against it, and that it overrides no final method.
#pragma once

#include "runtime/thread.h"

namespace carafe {

// The supertypes are loaded. The class may be an outline, without members.
Result<void> check_supertypes(Thread& thread, Class& type);

}  // namespace carafe
