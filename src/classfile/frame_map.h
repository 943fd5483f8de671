// Which slots of an interpreted frame hold references, found by data flow over the method's bytecode.
#pragma once

#include "base/bit_set.h"
#include "base/function_ref.h"
#include "classfile/class_file.h"

namespace carafe {

// The frame just before an instruction runs.
struct FrameMap {
  BitSet references;     // Locals, then operand slots from the bottom.
  uint32_t stack_depth;  // In slots.
};

// Reads a slot of the frame, numbered as in FrameMap. `jsr` pushes the bci of the next instruction, and inside a
// subroutine the map depends on those.
using SlotReader = FunctionRef<uint64_t(uint32_t slot)>;

// Without subroutines, the map depends on the bci alone and may be cached.
bool has_subroutines(Code code);

FrameMap compute_frame_map(const ClassFile& file, const MethodInfo& method, uint32_t bci, SlotReader read,
                           Arena& arena);

}  // namespace carafe
