// Finds, without running anything, the errors that loading a class and running all of its code would throw (JVMS 5.3.5
// and 5.4). What depends on a class that is missing is not judged.
#pragma once

#include "command/conflicts/definitions.h"

namespace carafe::command {

struct LinkFailure {
  std::string error;        // "NoSuchMethodError: void Text.shout()".
  const Definition* other;  // The class that does not fit. Null if there is no such class.
};

// The class has been parsed.
std::vector<LinkFailure> find_link_failures(Definitions& definitions, const Definition& type);

}  // namespace carafe::command
