// The run-time part of fields and methods. What the class file says of them stays in the class file.
#pragma once

#include "classfile/class_file.h"

namespace carafe {

struct Class;
struct MethodState;  // Counters and code; defined by the execution layer.

template <typename Info>
struct Member {
  Class* holder;
  const Info* info;

  std::string_view name() const;
  uint16_t access() const { return info->access; }
  bool has_hint(Hint hint) const { return (info->hints & hint) != 0; }
  bool is_public() const { return (access() & acc_public) != 0; }
  bool is_private() const { return (access() & acc_private) != 0; }
  bool is_protected() const { return (access() & acc_protected) != 0; }
  bool is_static() const { return (access() & acc_static) != 0; }
  bool is_final() const { return (access() & acc_final) != 0; }
};

struct Field : Member<FieldInfo> {
  uint32_t offset;  // In an instance, or for a static field in the holder's mirror.
  BasicType type;

  std::string_view descriptor() const;
  bool is_volatile() const { return (access() & acc_volatile) != 0; }
  // Not even reflection may write it.
  bool is_trusted_final() const;
};

// The signature-polymorphic methods that the VM implements itself. `invoke_basic` calls its receiver's
// form.vmentry. The others drop their last argument, a MemberName, and call the method that it names; for
// `link_to_native` that is a NativeEntryPoint, which has the address of a stub.
enum class Linker : uint8_t {
  none,
  invoke_basic,
  link_to_static,
  link_to_special,
  link_to_virtual,
  link_to_interface,
  link_to_native
};

struct Method : Member<MethodInfo> {
  static constexpr int32_t not_dispatched = -1;

  // Generated code calls one of these, with this Method in a register. They are the execution layer's.
  const void* interpreted_entry;  // Takes the arguments on the operand stack.
  const void* compiled_entry;     // Takes them by the calling convention.
  MethodState* state;
  void* native_code;  // Of a native method, once it is linked.

  // The slot in a class's dispatch table; for an interface's method, counted from where that interface's slots start.
  int32_t dispatch_index;
  uint16_t argument_slots;  // With the receiver.
  BasicType result_type;
  Linker linker : 4;
  bool is_overridden : 1;  // By a loaded class. Not kept for the methods of interfaces.

  std::string_view descriptor() const;
  bool is_synchronized() const { return (access() & acc_synchronized) != 0; }
  bool is_native() const { return (access() & acc_native) != 0; }
  bool is_abstract() const { return (access() & acc_abstract) != 0; }
  bool is_constructor() const { return name() == "<init>"; }
  bool is_class_initializer() const { return name() == "<clinit>"; }
  bool can_be_overridden() const;
  // Left out of stack traces.
  bool is_hidden() const;

  bool has_code() const { return info->code_offset != 0; }
  Code code() const;
  int line_number(uint32_t bci) const;

  // "void java.lang.Thread.sleep(long, int)"
  std::string external_name() const;
};

// A linker as one descriptor of basic types calls it.
struct LinkerMethod : Method {
  std::string_view call_descriptor;
};

}  // namespace carafe
