// Which combinations of access flags are legal (JVMS 4.1, 4.5, 4.6). Old versions allow what old compilers wrote.
#pragma once

#include <cstdint>

namespace carafe {

bool are_legal_class_modifiers(uint16_t access, uint16_t version);
bool are_legal_field_modifiers(uint16_t access, uint16_t version, bool in_interface);
bool are_legal_interface_method_modifiers(uint16_t access, uint16_t version);
bool are_legal_class_method_modifiers(uint16_t access, uint16_t version, bool is_constructor);

}  // namespace carafe
