// What the class that java.lang.invoke generates for a LambdaForm depends on.
#pragma once

#include <optional>
#include <vector>

#include "base/digest.h"
#include "runtime/core_classes.h"

namespace carafe {

// One class serves all forms with the same digest, if its static fields are given the objects in the same places. The
// digest leaves out the names of classes that only those fields can name, as do all but the bootstrap loader's.
struct FormShape {
  Digest digest;
  std::vector<Ref<Object>> objects;
};

// Empty for a form with a constant that may be a program's datum. Reaches no safepoint.
std::optional<FormShape> shape_of(Ref<LambdaForm> form);

}  // namespace carafe
