// All that the compiler knows of the running VM. Answers hold no address that could end up in code, and those that may
// later become false are recorded as assumptions by whoever implements this.
#pragma once

#include <optional>
#include <vector>

#include "classfile/bytecodes.h"
#include "compiler/ir/functions.h"
#include "compiler/ir/operations.h"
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
  bool is_cloneable;
  bool is_bootstrap;
  bool is_verified;           // When it got its id.
  mutable bool is_consulted;  // The compiler has read these facts.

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

struct FieldFacts {
  FieldId id;
  ClassId holder;
  uint32_t offset;
  BasicType type;
  ClassId bound;  // Of a reference, as in Type.
  bool is_volatile;
  bool is_referent;  // Of a java.lang.ref.Reference.
};

// As LinkedCall.
struct CallFacts {
  MethodId method;
  Dispatch dispatch;
  ClassId receiver_bound;
  std::optional<ObjectId> appendix;
};

// A number as in a `constant` node, or an ObjectId.
struct Constant {
  Kind kind;
  int64_t bits;
};

// How much a method has run.
enum class Heat : uint8_t { unused, used, hot };

// What the user asked for a method.
enum class Directive : uint8_t { none, inline_, dont_inline, blackhole };

// In place of a bci of the method that is being compiled: a site of one that it has inlined. Two may share a number.
inline uint32_t inlined_site(const MethodInfo& method, uint32_t bci) {
  return (((method.key + method.code_offset) * 31) + bci) | (1U << 31);
}

// A compiled method notes each code that has failed for Reason::loop_class at a site of its own: the loop's
// inlined_site, or one of those that follow it.
inline constexpr uint32_t most_loop_class_failures = 4;

// For each gate, the numbers of the answers that it needs. The first gate has no node, and stands for the entry.
using Gates = std::vector<std::vector<uint32_t>>;

// A query that cannot be answered without loading a class or running Java code gives nothing.
class VmQuery {
 public:
  // For texts alone: the code does not come to rely on these.
  const ClassFacts& glance_at(ClassId id) const { return *classes_[static_cast<size_t>(id) - 1]; }
  const ClassFacts& facts(ClassId id) const {
    const ClassFacts& known = glance_at(id);
    known.is_consulted = true;
    return known;
  }
  const MethodFacts& facts(MethodId id) const { return *methods_[static_cast<size_t>(id) - 1]; }

  // The symbolic references in a method's code.
  virtual ClassId resolve_class(MethodId accessor, uint16_t index) = 0;
  virtual std::optional<FieldFacts> resolve_field(MethodId accessor, uint16_t index, Bytecode code) = 0;
  virtual std::optional<CallFacts> resolve_call(MethodId accessor, uint32_t bci) = 0;
  virtual std::optional<Constant> resolve_constant(MethodId accessor, uint16_t index) = 0;
  // The bound, as in Type, of a parameter or result that the method declares with that field descriptor.
  virtual ClassId declared_bound(MethodId method, std::string_view descriptor) = 0;

  virtual ClassId bootstrap_class(std::string_view name) = 0;
  virtual ClassId primitive_array_class(BasicType element) = 0;
  virtual ClassId array_class_of(ClassId element) = 0;
  virtual bool is_subtype(ClassId type, ClassId other) = 0;
  virtual ClassState state_of(ClassId type) = 0;
  virtual FieldFacts declared_field(ClassId holder, std::string_view name) = 0;

  // The method that a virtual or interface call selects for a receiver of just that class.
  virtual MethodId select_method(MethodId method, ClassId receiver) = 0;
  // The same, if all loaded subclasses of `bound` agree. The code comes to depend on that.
  virtual MethodId assume_unique_target(MethodId method, ClassId bound) = 0;
  // The class from which all loaded implementations of the interface descend. Nothing is assumed.
  virtual ClassId only_implementor(ClassId interface) = 0;

  virtual ClassId class_of(ObjectId object) = 0;
  virtual ObjectId mirror_of(ClassId type) = 0;
  virtual ClassId mirrored_class(ObjectId mirror) = 0;
  virtual std::optional<int32_t> array_length(ObjectId array) = 0;
  // Only what will never change, or what the code now depends on. A static field's object is its holder's mirror.
  virtual std::optional<Constant> constant_field(ObjectId object, FieldId field) = 0;
  virtual std::optional<Constant> constant_element(ObjectId array, int32_t index) = 0;
  // The method that a method handle's form, or a member name, stands for.
  virtual std::optional<CallFacts> linker_target(Linker linker, ObjectId object) = 0;
  // Makes `function` the native method's own code, if that has been linked.
  virtual bool bind_native(MethodId method, Function function) = 0;

  virtual Heat heat_of(MethodId method) = 0;
  virtual Directive directive_for(MethodId method) = 0;
  // Whether earlier code gave up there for that reason.
  virtual bool has_trapped(MethodId method, uint32_t bci, Reason reason) = 0;
  // Whether earlier code for the method that is being compiled lacked an exception edge that it needed.
  virtual bool expects_exceptions() = 0;

  // Code that is to be stored may run before some of its answers have come true. Each of those adds its number here
  // when it is given, and the graph builder takes it for the gate before the code that relies on it.
  std::vector<uint32_t> doubtful_answers;
  bool wants_gates = false;

 protected:
  ~VmQuery() = default;

  std::vector<const ClassFacts*> classes_;
  std::vector<const MethodFacts*> methods_;
};

}  // namespace carafe::compiler
