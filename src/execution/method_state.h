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

  // The rest is the interpreter's. Its form of the bytecode follows; see execution/interpreter/quick_code.h.
  FrameMapCache* frame_maps;
  bool may_lock;
  uint32_t observing_tables;  // Not zero while a debugger sees each of its instructions.

  // Whether the code of earlier runs has been looked for; see execution/jit/recall.h.
  bool has_looked_for_code;
  bool has_looked_for_loops;

  // In milliseconds of the process's CPU time; see is_lukewarm() in execution/jit/thresholds.h.
  uint32_t counting_since;

  uint8_t* quick_code() { return reinterpret_cast<uint8_t*>(this + 1); }
};

// Makes the state if need be. Nothing here reaches a safepoint, and all may be called by any thread.
MethodState& state_of(Method& method);

// From now on calls run `code`; or, for null, the interpreter. Frames are left as they are.
void set_compiled_code(Method& method, InstalledCode* code);
// The next call notes a use of the method's code.
void watch_for_calls(Method& method);

}  // namespace carafe
