// Finds loaded classes by what stored code knows of them, whichever loader defined them. Everything here but the keys
// needs hierarchy_mutex(), and a running thread.
#pragma once

#include "base/digest.h"
#include "base/function_ref.h"
#include "object/class.h"

namespace carafe::warm {

inline bool is_defined(const Class* type) {
  return type && type->has_class_file() && type->mirror && !type->is_unloaded;
}

inline uint64_t name_key_of(std::string_view name) { return std::hash<std::string_view>()(name); }
inline uint64_t name_key_of(const Class& type) { return name_key_of(type.name); }

// The key that finds a class even if its name holds a counter. The JDK's own classes go by name, to save hashing.
inline uint64_t content_key(bool is_bootstrap, bool is_hidden, uint64_t name_key, Digest fingerprint) {
  return is_bootstrap && !is_hidden ? name_key : fingerprint.low;
}
uint64_t content_key_of(Class& type);

// Visits the classes that have this as either key. They have class files. Of very many, it visits the newest.
void for_each_class_with(uint64_t key, FunctionRef<void(Class&)> visit);

// Visits the class's keys, unless nobody has yet looked for a class.
void add_to_registry(Class& type, FunctionRef<void(uint64_t)> visit);

}  // namespace carafe::warm
