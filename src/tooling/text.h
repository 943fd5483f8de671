// Text on its way between the VM and a tool.
#pragma once

#include <string>

#include "base/function_ref.h"
#include "runtime/thread.h"

namespace carafe {

// Joins the surrogate pairs that modified UTF-8 writes apart.
std::string standard_utf8(std::string modified_utf8);

// Empty if it is not set.
std::string vm_property(std::string_view key);
// The options, with a space between them.
std::string vm_arguments();

// Now, by a pattern of strftime's.
std::string local_time(const char* pattern);

// Each line comes with its end. A file that cannot be read has none.
void for_each_line_of(const std::string& path, FunctionRef<void(const char* line)> visit);

// For the class library's methods that give a tool's text as a byte[].
std::string text_of(Ref<ByteArray> bytes);

inline uintptr_t address_of(Ref<Object> object) { return object ? reinterpret_cast<uintptr_t>(object.address()) : 0; }

// "java.base@17.0.1"; empty for a class of an unnamed module.
std::string module_text(const Class& type);

}  // namespace carafe
