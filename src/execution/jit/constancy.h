// Which fields compiled code may take to keep their value.
#pragma once

#include "object/class.h"

namespace carafe::jit {

// Whether a final field is never written once its class, or its object, has been initialised. Reflection and
// deserialisation write the final instance fields of ordinary classes.
bool is_truly_final(const Field& field);

}  // namespace carafe::jit
