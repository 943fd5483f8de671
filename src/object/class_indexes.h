// Giving back the indexes of unloaded classes. The world is stopped.
#pragma once

#include "object/class.h"

namespace carafe {

// The class's slot of the table then holds a tombstone: a Class with `is_unloaded` and nothing else.
void retire_index_of(const Class& type);
size_t retired_index_count();
// Lets register_class() give those indexes out again. Nothing remembers them any longer.
void reuse_retired_indexes();

}  // namespace carafe
