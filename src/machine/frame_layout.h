// What the frames of all generated code share. The stack grows down, and the frame pointer points to a FrameRecord.
//
//   a compiled frame                          an exit frame, from which generated code calls C++
//   | stack arguments |  fp + 16 ...          | the caller's      |
//   | FrameRecord     |  fp                   | FrameRecord       |  fp, which is the thread's `exit_frame`
//   | spill slots     |                       | ExitKind          |  fp - 8
//   |                 |                       | Method*           |  fp - 16, for the kinds that have arguments
//   | outgoing        |  sp                   | saved registers   |  for the kinds that have them
//
// Arguments belong to the callee: it may overwrite them, and it reports them to the collector.
#pragma once

#include <cstdint>

namespace carafe {

struct FrameRecord {
  FrameRecord* caller;
  const uint8_t* return_address;
};

inline constexpr int32_t stack_arguments_offset = sizeof(FrameRecord);

enum class ExitKind : int32_t {
  plain,
  preserving,  // Has all of the caller's registers.
  // These hold the arguments of a method that is about to be entered, as one convention or the other has them.
  before_interpreted_entry,
  before_compiled_entry,
  // The same, in the frame of a native method.
  native_from_interpreted,
  native_from_compiled,
};

// The general registers by their numbers, then the low eight bytes of each floating-point register.
struct SavedRegisters {
  uint64_t general[16];
  uint64_t floating[16];
};

inline constexpr int32_t exit_kind_offset = -8;
inline constexpr int32_t exit_method_offset = -16;
inline constexpr int32_t saved_registers_offset = exit_method_offset - static_cast<int32_t>(sizeof(SavedRegisters));

}  // namespace carafe
