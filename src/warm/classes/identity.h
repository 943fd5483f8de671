// What a class is known by between runs. Neither digest names a loader, so one run may have several classes with the
// same. Both are computed when first asked for and then remembered. Any thread may ask, and nothing reaches a
// safepoint.
#pragma once

#include "base/digest.h"
#include "object/class.h"

namespace carafe {

// Stands for the class file. A generated class's leaves out the numbers in its own name, and that of a class in the
// JDK's run-time image comes from its name alone, since every record belongs to one JDK.
Digest content_digest(Class& type);

// Stands for the class file, those of all supertypes, the fields' offsets and the dispatch table. An array's comes from
// its element's.
Digest fingerprint(Class& type);

// Stands for the class file with the numbers in its name. It is not remembered for a generated class.
Digest exact_digest(Class& type);

// False for a generated class that no earlier run has seen. Asking makes it seen.
bool is_worth_storing(Class& type);
// The same for a record that serves only a class of this very name.
bool is_worth_storing_by_name(Class& type);

}  // namespace carafe
