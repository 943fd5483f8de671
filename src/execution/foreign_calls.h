// The stubs of java.lang.foreign's linker. The class library has applied the system's calling convention already: it
// takes structs apart, and says in which register or stack slot each primitive belongs.
#pragma once

#include <vector>

#include "machine/frame_layout.h"
#include "runtime/thread.h"

namespace carafe {

struct NativeEntryPoint : Object {
  JAVA_CLASS("jdk/internal/foreign/abi/NativeEntryPoint");
  JAVA_FIELD(const void*, stub, "downcallStubAddress");
};

// A value, and where native code has it.
struct ForeignMove {
  // As the class library's StorageType and StubLocations number them.
  enum class Storage : uint8_t { general, floating, x87, stack, placeholder, none };
  enum Placeholder : int32_t { target_address, return_buffer, captured_state };

  // A reference is the base of a heap segment, and the next value its offset, which has no storage of its own.
  BasicType type;
  Storage storage;
  int32_t index;  // A register's number, an offset in bytes, or a Placeholder.

  // What a result takes in the return buffer.
  int32_t buffer_size() const { return storage == Storage::floating ? 16 : 8; }
};

struct ForeignCall {
  std::vector<ForeignMove> arguments;
  std::vector<ForeignMove> results;  // Several go through the return buffer.
  BasicType result;
};

// The entry of linkToNative, which goes on to the stub of its last argument.
const void* generate_native_linker(Method& linker);

// Takes the arguments by the compiled convention. A critical function runs as if it were Java code, so it must be
// brief.
const void* generate_downcall(const ForeignCall& call, bool is_critical);

// It finds the argument registers in `registers`, and leaves the results there.
using UpcallHandler = void (*)(void* data, SavedRegisters& registers, const char* stack_arguments);
// A C function that calls the handler.
const void* generate_upcall(UpcallHandler handler, void* data);

}  // namespace carafe
