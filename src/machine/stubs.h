// Everything outside itself that compiled code may call, but for Java methods.
#pragma once

#include <cstdint>
#include <string_view>

#include "object/class.h"

namespace carafe {

enum class StubKind : uint8_t {
  // The caller pushes the arguments in order, a word each, calls, and pops them. A result replaces the word that was
  // pushed last. No register changes but the flags, and the stack need not be aligned. There is no safepoint.
  preserving_leaf,
  // The same, with a safepoint: the call has a stack map, which may name registers, and a frame state. If the stub
  // throws, the frame is deoptimised and the interpreter throws at that state.
  preserving,
  // Called like a Java method: arguments and result by the calling convention, a stack map, a frame state, perhaps a
  // landing pad, and no register survives.
  java,
  // As its row says.
  special,
};

//  name, kind, arguments: what it does
// clang-format off
#define CARAFE_STUBS(X) \
  /* Jumped to at a method's entry, before anything is pushed, with the Method* and the arguments in place. The      \
     result register holds the lowest address that the frame needs, which is below `poll_limit`. Throws in the       \
     caller, or polls and then calls the method again through its entry. */                                          \
  X(method_entry_check,    special,         0) \
  /* Jumped to after the frame is popped, so that the return address is on top. Throws the exception, which is in    \
     the result register, in the caller. */                                                                          \
  X(unwind,                special,         0) \
  /* Called with an InlineCache* and a class index; see MacroAssembler::select_interface_method. No safepoint. */    \
  X(find_interface_method, special,         0) \
  X(deoptimize,            preserving,      0)  /* Goes on in the interpreter, and does not return. */ \
  X(poll,                  preserving,      0) \
  X(allocate_instance,     preserving,      1)  /* Class*, initialised -> the object */ \
  X(allocate_array,        preserving,      2)  /* Class* of the array, length, which may be negative -> the array */ \
  X(enter_monitor,         preserving,      1)  /* an object that is not null */ \
  X(exit_monitor,          preserving_leaf, 1)  /* an object that the frame has locked */ \
  X(keep_alive,            preserving_leaf, 1)  /* an object or null */ \
  X(is_subtype,            preserving_leaf, 2)  /* Class* of the subtype, Class* of the supertype -> 0 or 1 */ \
  X(call_runtime,          java,            0)  /* Calls the C++ function in the method register, with a Thread& first. */
// clang-format on

enum class Stub : uint8_t {
#define X(name, kind, arguments) name,
  CARAFE_STUBS(X)
#undef X
};

struct StubFacts {
  std::string_view name;
  StubKind kind;
  int argument_count;
};

inline constexpr StubFacts stub_facts[] = {
#define X(name, kind, arguments) {#name, StubKind::kind, arguments},
    CARAFE_STUBS(X)
#undef X
};

inline constexpr int stub_count = sizeof stub_facts / sizeof stub_facts[0];

constexpr const StubFacts& facts_of(Stub stub) { return stub_facts[static_cast<int>(stub)]; }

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
