// The sequences that the interpreter, the stubs and compiled code share. None embeds an address or calls anything: what
// a fast path cannot do goes to a label of the caller's. Registers must differ unless said otherwise, inputs are kept
// unless said otherwise, and the flags are lost.
#pragma once

#include <cstddef>

#include "machine/stubs.h"
#include "machine/x86_64/assembler.h"
#include "machine/x86_64/calling_convention.h"
#include "object/object.h"
#include "object/thread_context.h"

// The address of a member of the structure that the register points to.
#define MEMBER_ADDRESS(base, Type, member) \
  (::carafe::x86_64::Address{base, static_cast<int32_t>(offsetof(Type, member))})
#define THREAD_ADDRESS(member) MEMBER_ADDRESS(::carafe::x86_64::thread_register, ::carafe::ThreadContext, member)

namespace carafe::x86_64 {

constexpr Address field_address(Register object, int32_t offset) {
  return {heap_base_register, object, reference_shift, offset};
}
constexpr Address header_address(Register object) { return field_address(object, 0); }
constexpr Address length_address(Register array) { return field_address(array, Array::length_offset); }

// How many bytes a field or an element of the type has.
constexpr Size operand_size(BasicType type) { return static_cast<Size>(std::countr_zero<unsigned>(size_of(type))); }

class MacroAssembler : public Assembler {
 public:
  using Assembler::Assembler;

  // Where Stub::find_interface_method takes its arguments. It gives the Method* in method_register, keeps the argument
  // registers, and destroys rax and r10 to r13.
  static constexpr Register receiver_index_register = rax;
  static constexpr Register inline_cache_register = r10;

  void enter();
  // Loads an integer or a reference of that type, extended as the calling convention has it. `from` may be a register.
  void load_extended(BasicType type, Register to, Operand from);
  void load_reference(Register to, Address from) { load_extended(BasicType::reference, to, from); }
  // Of an entry of the lock stack.
  void load_locked_object(Register to, Operand entry);

  // In these three, `to` may be the input. The first instruction faults if the object is null.
  void load_class_index(Register to, Register object);
  void load_class_at(Register to, Register index);
  void load_class(Register to, Register object);

  // For a supertype that is known to be an interface or a deep class. Destroys both classes.
  void check_secondary_subtype(Register type, Register super, Register temporary, Label& no);
  // Sets the zero flag if the display proves `type` a subtype. Leaves the supertype's `display_slot` in `temporary`.
  void test_display(Register type, Register super, Register temporary, Register second_temporary);
  // For any two classes. Destroys both.
  void check_subtype(Register type, Register super, Register temporary, Register second_temporary, Label& no);
  // Leaves `type` pointing to its SecondarySuper of that class index.
  void find_secondary(Register type, Register index, Register temporary, Label& missing);

  // Takes memory from the thread's buffer, which is zero already, and sets the header.
  void allocate_instance(Register result, Register type, Register temporary, Label& slow);
  // For a known size, which is aligned. The caller stores the header, a dword, at header_address(result).
  void allocate_bytes(Register result, int32_t size, Register temporary, Label& slow);
  // The same for an array, whose length is set. `length` is an int in the low half; a negative one is slow.
  void allocate_array_bytes(Register result, Register length, int element_shift, Register temporary, Label& slow);
  // Its elements take `size << shift` bytes. `temporary` may be `size`.
  void allocate_array_of_size(Register result, Register length, Register size, int shift, Register temporary,
                              Label& slow);
  void store_header(Register object, Register type, Register temporary);

  // The object is not null.
  void enter_monitor(Register object, Register temporary, Register second_temporary, Label& slow);
  // Destroys rax too. The frame holds at least one monitor.
  void exit_monitor(Register object, Register temporary, Label& slow);

  // Both leave the Method* to call in method_register. Their first instruction faults if the receiver is null.
  void select_virtual_method(Register receiver, int32_t dispatch_index);
  // Destroys rax. At `miss`, put the cache's address in inline_cache_register, call Stub::find_interface_method and
  // jump back to the call. Where the call must throw, that gives a Method whose entries do so.
  void select_interface_method(Register receiver, Address inline_cache, Label& miss);

  // Both the stack check and the safepoint poll.
  void poll(Label& slow);
  // Orders earlier stores before later loads.
  void full_fence();

  // Java's f2i, f2l, d2i and d2l: the first is the common case, and jumps to `special`, where the second belongs.
  void truncate_float(Size to_size, Size from_size, Register to, Xmm from, Label& special);
  void saturate_float(Size to_size, Size from_size, Register to, Xmm from, Label& done);

 private:
  void commit_allocation(Register result, Register new_top, Label& slow);
};

}  // namespace carafe::x86_64
