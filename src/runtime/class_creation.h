// Building a Class whose supertypes are loaded: its members, its tables and its mirror.
#pragma once

#include "runtime/class_loading.h"

namespace carafe {

// `outline` has the name, kind, access, loader, package, supertypes and file. The result has all else but its mirror,
// and is known only to the class table.
Result<Class*> create_class(Thread& thread, const Class& outline, bool is_privileged = false);

// Does nothing before java.lang.Class is loaded; load_core_classes() catches up.
Result<void> create_mirror(Thread& thread, Class& type, Handle<Object> domain = nullptr,
                           Handle<Object> class_data = nullptr);

// Links the class to its supertypes, and tells the engine. The caller holds hierarchy_mutex().
void add_to_hierarchy(Thread& thread, Class& type);

// In place of load_core_classes(), once the classes of the JDK image are registered.
void adopt_built_in_classes();

// In a pause.
void remove_from_hierarchy(std::span<Class* const> unloaded);

// Sets `argument_slots` and `result_type` from the descriptor.
void describe_arguments(Method& method);

// Whether a virtual or an interface call can run it.
bool is_selectable(const Method& method);

// Whether a method of a class in `package` overrides `inherited`, if name and descriptor agree.
bool can_override(const Method& inherited, const Package* package);

}  // namespace carafe
