// A compiler numbers lambdas, anonymous classes and the cases of enum switches in their order. After an edit, an old
// number may therefore be another's.
#pragma once

#include "tooling/redefinition/change.h"

namespace carafe::redefinition {

// `info` is the method of that name in the new file.
bool may_be_another_lambda(const Method& method, const ClassFile& file, const MethodInfo& info);

bool may_be_another_anonymous_class(const Change& change, std::span<const Change> batch);

// Such a class holds the tables of enum switches. Its fields are replaced, and it is initialised again.
bool has_new_tables(const Class& type, const ClassFile& file);

}  // namespace carafe::redefinition
