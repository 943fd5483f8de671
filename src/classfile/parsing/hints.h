// Finds the annotations that direct the VM. Malformed annotations are reflection's to report, so here they only end
// the search.
#pragma once

#include "classfile/attributes.h"

namespace carafe {

struct Hints {
  uint16_t flags = 0;
  uint16_t contended_group = 0;
};

// `annotations` is the unchecked content of a RuntimeVisibleAnnotations attribute.
Hints find_hints(const ClassFile& file, Bytes annotations, Place place, bool privileged);

}  // namespace carafe
