// Creating and loading classes (JVMS 5.3). Names are in internal form: "java/lang/String", "[I".
#pragma once

#include "runtime/loader.h"
#include "runtime/thread.h"

namespace carafe {

// Loads the core classes and makes the primitive types. The heap and the engine exist; no bytecode runs.
Result<void> load_core_classes(Thread& thread);
bool has_security_manager();

// Null if the bootstrap loader does not find the class; another loader's ClassNotFoundException stays pending. With a
// protection domain and a security manager, the loader checks package access.
Result<Class*> try_load_class(Thread& thread, Loader& loader, std::string_view name, Handle<Object> domain = nullptr);
// Throws NoClassDefFoundError instead.
Result<Class*> load_class(Thread& thread, Loader& loader, std::string_view name, Handle<Object> domain = nullptr);
// The class that a name in `accessor`'s file means. Checks no access.
Result<Class*> load_class_for(Thread& thread, Class& accessor, std::string_view name);
// The same for a field descriptor, or "V".
Result<Class*> load_type_for(Thread& thread, Class& accessor, std::string_view descriptor);
// Only if that needs no loading, and no making of an array class.
Class* find_loaded_class(Loader& loader, std::string_view name);

Class& primitive_class(BasicType type);
Class& primitive_array_class(BasicType element_type);
Result<Class*> array_class_of(Thread& thread, Class& element);

struct ClassDefinition {
  Bytes bytes;
  const ClassFile* parsed = nullptr;  // If the bytes have passed the format checks before.
  std::string_view name;              // Empty takes the name in the bytes.
  std::string_view source;            // For -verbose:class.
  Handle<Object> protection_domain;
  bool is_hidden = false;
  // A hidden class that may be unloaded before its loader. The caller roots its mirror before any safepoint.
  bool has_own_lifetime = false;
  uint64_t hidden_number = 0;  // For a hidden class's name; zero takes the next one.
  Class* nest_host = nullptr;  // Of a hidden class that joins a nest.
  Handle<Object> class_data;
  bool is_privileged = false;  // The JDK's annotations are obeyed, whatever the loader.
  bool bytes_persist = false;  // They are never unmapped, so they need no copy.
  bool may_lose_race = false;  // If the loader has defined the name meanwhile, that class is the result.
};

Result<Class*> define_class(Thread& thread, Loader& loader, const ClassDefinition& definition);

// Held, through lock_safely(), while the subclass links change or compiled code comes to depend on them.
std::mutex& hierarchy_mutex();

}  // namespace carafe
