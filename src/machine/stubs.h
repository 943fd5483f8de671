// Everything outside itself that compiled code may call, but for Java methods.
#pragma once

#include <cstdint>

#include "object/class.h"

namespace carafe {

enum class Stub : uint8_t {
  // The preserving stubs. The caller pushes the arguments in order, a word each, calls, and pops them. A result
  // replaces
  // the word that was pushed last. No register changes but the flags, and the stack need not be aligned.
  //
  // These are safepoints: the call has a stack map, which may name registers, and a frame state. If the stub throws,
  // the
  // frame is deoptimised and the interpreter throws at that state.
  deoptimize,         // Goes on in the interpreter, and does not return.
  poll,               //
  allocate_instance,  // Class*, initialised -> the object
  allocate_array,     // Class* of the array, length, which may be negative -> the array
  enter_monitor,      // an object that is not null
  // These are not.
  exit_monitor,  // an object that the frame has locked
  keep_alive,    // an object or null
  is_subtype,    // Class* of the subtype, Class* of the supertype -> 0 or 1

  // Calls the C++ function in the method register, with a Thread& before the arguments. It is called like a Java
  // method:
  // with a stack map, a frame state and perhaps a landing pad, and no register survives.
  call_runtime,
  // Jumped to at a method's entry, before anything is pushed, with the Method* and the arguments in place. The result
  // register holds the lowest address that the frame needs, which is below `poll_limit`. Throws in the caller, or polls
  // and then calls the method again through its entry.
  method_entry_check,
  // Jumped to after the frame is popped, so that the return address is on top. Throws the exception, which is in the
  // result register, in the caller.
  unwind,
  // Called with an InlineCache* and a class index; see MacroAssembler::select_interface_method. No safepoint.
  find_interface_method,
};

inline constexpr int stub_count = static_cast<int>(Stub::find_interface_method) + 1;

// The execution layer fills these in at start-up. All lie in the code space, so a direct call reaches them.
inline const void* stub_addresses[stub_count];

inline const void* address_of(Stub stub) { return stub_addresses[static_cast<int>(stub)]; }

// The data of one interface call, in either tier. It remembers the first class of receiver that it meets.
struct InlineCache {
  uint64_t last;   // The class index in the low half and the slot of its dispatch table in the high half, or zero.
  Method* method;  // Of the interface.
  Class* bound;    // If set, the receiver must be a subtype of this too, as in LinkedCall.
};

}  // namespace carafe
