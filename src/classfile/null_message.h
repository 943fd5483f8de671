// The text of a NullPointerException that the VM raises, which says what was null. It is worded as HotSpot words it.
#pragma once

#include <optional>
#include <string>

#include "classfile/class_file.h"

namespace carafe {

// Nothing if the instruction at `bci` dereferences nothing, as when the program made the exception itself.
std::optional<std::string> describe_null_access(const ClassFile& file, const MethodInfo& method, uint32_t bci);

}  // namespace carafe
