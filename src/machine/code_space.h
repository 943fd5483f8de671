// The memory of generated code, and the map from a program counter to the code that holds it.
//
//   | data | code |
//
// All of it lies within 2 GiB, so code reaches other code and data by relative addresses. What is written at run time
// belongs in the data part: a store near instructions flushes the processor's pipeline.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/bits.h"
#include "base/function_ref.h"

namespace carafe {

// Says whose frame it is when a return address points into the code.
enum class CodeKind : uint8_t {
  stub,         // Nobody's: it has no frame, or one that only `exit_frame` leads to.
  entry,        // Where C++ calls Java.
  interpreter,  //
  adapter,      // Between the two calling conventions. It holds no roots.
  osr_adapter,  // What is left of an interpreted frame whose loop went on in compiled code. It holds no roots.
  compiled,     // The blob is an InstalledCode.
};

struct CodeBlob {
  uint8_t* start = nullptr;
  uint32_t size = 0;
  CodeKind kind = CodeKind::stub;
  uint16_t operand_slots = 0;  // That an adapter takes from an interpreted caller.
  std::string_view name;       // Empty for a compiled method.

  bool contains(const void* pc) const { return pc >= start && pc < start + size; }
};

namespace code_space {

inline constexpr size_t code_alignment = 64;

// `capacity` bounds compiled methods, code and data together. The interpreter, stubs and adapters have room of their
// own.
void reserve(size_t capacity);

// Sets the blob's `start` and `size`, and enters it in the map. The memory is writable and executable. Returns false if
// there is no room.
[[nodiscard]] bool allocate_code(CodeBlob& blob, size_t size);
// Of a compiled method, which no thread is in.
void free_code(const CodeBlob& blob);
// For a compiled method. Zeroed, and aligned to eight bytes. Null if there is no room.
void* allocate_data(size_t size);
void free_data(void* start, size_t size);

// Places position-independent code that the VM cannot do without.
const CodeBlob& install(CodeKind kind, std::string_view name, std::span<const uint8_t> code, int operand_slots = 0);

// Null outside generated code. Takes no lock, and may be called in a signal handler.
const CodeBlob* find(const void* pc);

// No code is being installed or freed.
void for_each(FunctionRef<void(const CodeBlob&)> visit);

// Tells profilers what the code is, if -XX:+WritePerfMap asks for that.
void announce(const void* start, size_t size, std::string_view name);

// One line of a perf map, and the file in which perf looks for it.
std::string perf_map_line(const void* start, size_t size, std::string_view name);
std::string perf_map_path();

size_t used_bytes();
// The part of that which compiled methods take, and its bound.
size_t method_bytes();
size_t capacity();

}  // namespace code_space
}  // namespace carafe
