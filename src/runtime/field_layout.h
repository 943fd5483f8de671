// Where fields lie. The layout follows from the class's shape alone, and never reuses a gap in a superclass, so padding
// fields stay between the fields that they separate.
#pragma once

#include "object/class.h"

namespace carafe {

// Sets the offsets of the instance fields, `data_size` and `instance_references`.
void lay_out_instance_fields(Class& type, bool is_privileged);

// Sets the offsets of the static fields, which follow the `mirror_data_size` bytes of a java.lang.Class.
void lay_out_static_fields(Class& type, uint32_t mirror_data_size);

// Zero if the VM injects no such field.
uint32_t injected_field_offset(std::string_view holder, std::string_view name);

// Finds the offsets again for the classes that come from the JDK image.
void lay_out_injected_fields();

}  // namespace carafe
