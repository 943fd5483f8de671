// Where a class's loader says that it came from.
#pragma once

#include <string>

#include "object/class.h"

namespace carafe {

// The URL of the code source in the class's protection domain, or nothing. The thread is running.
std::string code_source_of(const Class& type);

}  // namespace carafe
