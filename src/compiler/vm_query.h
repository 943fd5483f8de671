// All that the compiler knows of the running VM. Answers hold no address that could end up in code, and those that may
// later become false are recorded as assumptions by whoever implements this.
#pragma once

#include <vector>

#include "classfile/bytecodes.h"
#include "compiler/ids.h"
#include "object/linked_call.h"

namespace carafe::compiler {

struct ClassFacts {
  std::string_view name;
  ClassKind kind;
  uint16_t access;
  uint8_t display_slot;    // As in Class.
  uint8_t element_shift;   // Of an array.
  BasicType element_type;  // Of an array.
  ClassId element;         // Of an array.
  uint32_t instance_size;  // Aligned.
  bool is_leaf;            // It can have no subtype: a final class, or an array of those or of primitives.
  bool has_finalizer;

  bool is_array() const { return kind >= ClassKind::primitive_array; }
  bool is_interface() const { return (access & acc_interface) != 0; }
};

struct MethodFacts {
  ClassId holder;
  std::string_view name;
  std::string_view descriptor;
  const ClassFile* file;
  const MethodInfo* info;
  int32_t dispatch_index;  // As in Method.
  uint16_t argument_slots;
  uint16_t access;
  BasicType result_type;
  Linker linker;

  bool is_static() const { return (access & acc_static) != 0; }
  bool is_synchronized() const { return (access & acc_synchronized) != 0; }
  bool has_hint(Hint hint) const { return (info->hints & hint) != 0; }
  bool has_code() const { return info->code_offset != 0; }
  Code code() const { return file->code(*info); }
};

class VmQuery {
 public:
  const ClassFacts& facts(ClassId id) const { return *classes_[static_cast<size_t>(id) - 1]; }
  const MethodFacts& facts(MethodId id) const { return *methods_[static_cast<size_t>(id) - 1]; }

  virtual ClassId class_of(ObjectId object) = 0;

 protected:
  ~VmQuery() = default;

  std::vector<const ClassFacts*> classes_;
  std::vector<const MethodFacts*> methods_;
};

}  // namespace carafe::compiler
