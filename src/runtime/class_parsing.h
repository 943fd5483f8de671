// From a definition's bytes to its ClassFile. The parser runs only if neither the JDK image, the warm cache nor the
// definition itself has its result.
#pragma once

#include "base/digest.h"
#include "runtime/class_loading.h"
#include "runtime/hidden_names.h"

namespace carafe {

struct ParsedClass {
  ClassFile file;
  Digest digest;   // What the warm cache knows the bytes by. Zero if it has no use for them.
  bool is_stored;  // The file came from there.
  bool is_in_image;

  // Until it is kept, the file is in these and in the definition's bytes. So a definition that fails leaves nothing.
  Arena scratch;
  HiddenName hidden_name;
};

// The file of a hidden class has its new name.
Result<void> parse_definition(Thread& thread, const ClassDefinition& definition, bool is_privileged,
                              ParsedClass& parsed);
ClassFile keep_file(Lifetime& lifetime, const ClassDefinition& definition, const ParsedClass& parsed);

}  // namespace carafe
