// The system properties that come from the VM. The class library adds those of the platform and its own.
#pragma once

#include "base/flags.h"
#include "runtime/vm.h"

namespace carafe {

// The folder three levels above this library, with no link resolved: a home is mostly links into another JDK.
std::string find_java_home();

// After the options, which may have set those properties that a user is allowed to.
void add_vm_properties(const Flags& flags, Vm& vm);

}  // namespace carafe
