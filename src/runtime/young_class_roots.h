// The roots of classes and of their code that hold young objects. A large program has tens of thousands of such roots,
// nearly all old, and reading them would be half of each young collection.
//
// A root of a Lifetime is set when it is added. Whoever sets it later must say so here.
#pragma once

#include "object/reference.h"

namespace carafe::young_class_roots {

// The calling thread is running, and has reached no safepoint since it set the slot.
void note(Ref<Object>& slot);
// For a root of the permanent lifetime that changes often, and is then never noted.
void always_visit(Ref<Object>& slot);

template <typename T>
void note(Ref<T>& slot) {
  note(reinterpret_cast<Ref<Object>&>(slot));
}

// The rest needs a stopped world. Some roots no longer exist.
void invalidate();
// No object is young.
void clear();
void visit(RootVisitor& visitor);

}  // namespace carafe::young_class_roots
