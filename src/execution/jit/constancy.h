// Which fields compiled code may take to keep their value.
#pragma once

#include "object/class.h"

namespace carafe::jit {

// Whether a final field is never written once its class, or its object, has been initialised. Reflection and
// deserialisation write the final instance fields of ordinary classes.
bool is_truly_final(const Field& field);

// Whether a value other than zero or null may stand for the field from then on.
bool is_stable(const Field& field);
// But reflection's first accessors stand for the faster ones that replace them only at a great cost.
bool is_provisional(const Class& value);

}  // namespace carafe::jit
