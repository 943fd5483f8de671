// What several families of functions need to know of classes.
#pragma once

#include <string>
#include <vector>

#include "object/class.h"

namespace carafe::jvmti {

// Those that have been defined and are not unloaded, arrays too. Reaches no safepoint.
std::vector<Class*> loaded_classes();

// The text of the attribute that is just the index of one, for an agent. Null if there is no such attribute.
char* copy_attribute_text(const ClassFile& file, Attributes table, std::string_view name);

// The descriptor, in which a hidden class's name has a dot before its suffix.
std::string signature_of(Class& type);

bool is_modifiable(const Class& type);

}  // namespace carafe::jvmti
