// Loading constraints (JVMS 5.3.4): loaders whose classes exchange values of a type must agree on what its name means.
#pragma once

#include "runtime/loader.h"
#include "runtime/thread.h"

namespace carafe {

// Imposes the constraint for every class that the field or method descriptor names. Returns the name on which the two
// loaders disagree, or nothing.
std::optional<std::string_view> constrain_loaders(std::string_view descriptor, Loader& first, Loader& second);

// Whether the descriptor names a class on which loaders could disagree.
bool may_need_constraints(std::string_view descriptor);

// The class that the name means in the loader, or must come to mean there. Null if that is still open.
Class* find_settled_class(Loader& loader, std::string_view name);

// Records the class in the loader and returns it, unless the name must mean another class there: then it returns that.
Class& record_if_allowed(Loader& loader, Class& type);

// In a pause.
void forget_constraints_of_unloaded_classes();

// For when record_if_allowed() gave `existing`.
Thrown raise_constraint_violation(Thread& thread, Loader& loader, Class& type, Class& existing);

}  // namespace carafe
