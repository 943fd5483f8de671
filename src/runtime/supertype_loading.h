// Loading the supertypes of a class that is being defined, and noticing when it would be its own (JVMS 5.3.5).
#pragma once

#include "runtime/loader.h"

namespace carafe {

// Throws ClassCircularityError too, also if the cycle runs through other threads, which would otherwise deadlock on
// their loader's locks.
Result<Class*> load_supertype(Thread& thread, const Class& outline, std::string_view name, Handle<Object> domain);

}  // namespace carafe
