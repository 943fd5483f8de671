// How classes nest in one another's source, which only reflection asks. Each file states its own view.
#pragma once

#include "runtime/thread.h"

namespace carafe {

// A row of the InnerClasses attribute (JVMS 4.7.6). An index of zero says that there is no such thing.
struct InnerClassRow {
  uint16_t inner_index;
  uint16_t outer_index;
  uint16_t simple_name_index;
  uint16_t access;
};

// The row in which a class describes itself; none for a top-level class.
std::optional<InnerClassRow> own_inner_class_row(const Class& type);

// As Class.getModifiers(): what the source said, which for a nested class is not what its file's header says.
int32_t source_modifiers(Class& type);

// The class of which `type` is a member, or null. Throws IncompatibleClassChangeError if the two files disagree.
Result<Class*> declaring_class_of(Thread& thread, Class& type);
Result<std::vector<Class*>> member_classes_of(Thread& thread, Class& type);

// The EnclosingMethod attribute (JVMS 4.7.7) of a local or anonymous class.
struct EnclosingMethod {
  uint16_t class_index;
  uint16_t name_and_type_index;  // Zero in an initialiser.
};

std::optional<EnclosingMethod> enclosing_method_of(const Class& type);

}  // namespace carafe
