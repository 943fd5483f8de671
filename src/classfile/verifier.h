// Verification by type checking (JVMS 4.10.1), for class files of version 50 and later.
#pragma once

#include "classfile/parser.h"

namespace carafe {

// What the verifier asks about other classes. Names are as the verified class's loader sees them, and asking loads.
class ClassHierarchy {
 public:
  virtual Result<bool> is_interface(std::string_view name) = 0;
  // Whether `ancestor` is the class `name` or one of its superclasses.
  virtual Result<bool> is_subclass(std::string_view name, std::string_view ancestor) = 0;
  // Whether `name` is one of the verified class's superclasses. Loads nothing.
  virtual bool is_superclass_of_verified(std::string_view name) = 0;
  // Whether the member, looked up from the superclass `holder`, is protected and declared in another run-time package.
  virtual Result<bool> is_protected_elsewhere(std::string_view holder, NameAndType member) = 0;

 protected:
  ~ClassHierarchy() = default;
};

Result<void> verify_by_type_checking(const ClassFile& file, ClassHierarchy& hierarchy, ClassFileError& error);

}  // namespace carafe
