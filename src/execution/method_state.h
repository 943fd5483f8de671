// What the execution layer knows of a method that has been called or compiled: its counters and its code.
#pragma once

#include "object/class.h"

namespace carafe {

class InstalledCode;
struct FrameMapCache;

struct MethodState {
  Method* method;

  // The interpreter counts these down, without a lock, and asks the tiering policy when one is negative.
  int32_t calls_left;
  int32_t loops_left;

  // What calls run, if they are not interpreted. Set through set_compiled_code().
  InstalledCode* code;
  // The tiering policy's own: what is queued, what failed, the code for loops. Null until the policy sets it.
  void* jit_record;

  // The rest is the interpreter's; see execution/interpreter/prepared_code.h.
  uint8_t* bytecode;
  FrameMapCache* frame_maps;
  uint64_t extra_local_bytes;  // Of the locals that are not arguments.
  uint64_t locals_offset;      // From the frame pointer to local 0.
  uint64_t frame_bytes;        // At most, below the arguments.
  bool may_lock;
  uint8_t return_opcode;
};

// Makes the state if need be. Nothing here reaches a safepoint, and all may be called by any thread.
MethodState& state_of(Method& method);

// From now on calls run `code`; or, for null, the interpreter. Frames are left as they are.
void set_compiled_code(Method& method, InstalledCode* code);

}  // namespace carafe
