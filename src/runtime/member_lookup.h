// Finding the field or method that a symbolic reference means (JVMS 5.4.3.2 to 5.4.3.4), with the checks of the
// instruction that uses it. Both the constant pool and method handles resolve through here; nothing is cached.
#pragma once

#include "object/linked_call.h"
#include "runtime/thread.h"

namespace carafe {

struct MemberReference {
  Class& referenced;
  NameAndType member;
  Class* accessor;  // Null skips the access check and the loading constraints.
  bool checks_access = true;
  bool imposes_constraints = true;
  // Whether the constant is an InterfaceMethodref, if there is a constant.
  std::optional<bool> names_interface;
};

Result<Field*> look_up_field(Thread& thread, const MemberReference& reference);

// `kind` is one of the four that invoke instructions have. A signature-polymorphic method is found as declared.
Result<LinkedCall> look_up_call(Thread& thread, const MemberReference& reference, ReferenceKind kind);

// How a virtual or interface call of the method reaches its target.
Dispatch dispatch_of(const Method& method);

// The methods of the class's superinterfaces that no other of them overrides (JVMS 5.4.3.3).
std::vector<Method*> maximally_specific_methods(const Class& type, NameAndType member);
// Throws if more than one of them has a body.
Result<void> check_default_conflict(Thread& thread, const Class& type, NameAndType member);

}  // namespace carafe
