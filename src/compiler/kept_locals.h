// Whether compiled frames keep the locals that are never read again, for a debugger's sake.
#pragma once

#include "base/flags.h"

namespace carafe::compiler {

// A debugger that has asked for nothing yet sets this, before any code is compiled. A frame that is entered at a loop
// may well last until it does ask.
inline bool keeps_locals_at_loops = false;

// For the method that is compiled from that place, or with false also for one that is inlined.
inline bool keeps_locals(bool is_entered_at_loop) {
  return flags.keep_locals_alive || (is_entered_at_loop && keeps_locals_at_loops);
}

}  // namespace carafe::compiler
