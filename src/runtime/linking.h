// The step of linking that the warm cache can shorten.
#pragma once

#include "classfile/verifier.h"
#include "object/class.h"

namespace carafe {

// Does what verify_by_type_checking() does, and asks the hierarchy to load the same classes in the same order.
using TypeChecker = Result<void>(Class& type, ClassHierarchy& hierarchy, ClassFileError& error);

// Replaced only during start-up.
extern TypeChecker* type_checker;

}  // namespace carafe
