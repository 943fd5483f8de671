// From a definition's bytes to its ClassFile. The parser runs only if neither the JDK image, the warm cache nor the
// definition itself has its result.
#pragma once

#include "base/digest.h"
#include "runtime/class_loading.h"

namespace carafe {

struct ParsedClass {
  ClassFile file;
  Digest digest;   // What the warm cache knows the bytes by. Zero if it has no use for them.
  bool is_stored;  // The file came from there.
};

// The file lives as long as `lifetime`. That of a hidden class has its new name.
Result<ParsedClass> parse_definition(Thread& thread, Lifetime& lifetime, const ClassDefinition& definition,
                                     bool is_privileged);

}  // namespace carafe
