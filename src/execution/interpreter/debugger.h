// What the template engine tells a debugger. `debugger` is set before any code is generated, or never, so without one
// no instruction is spent on it.
#pragma once

#include "runtime/thread.h"

namespace carafe {

class Debugger {
 public:
  // The newest frame's method has just begun, on a thread that is observed.
  virtual void method_entered(Thread& thread) = 0;
  // It is native and has returned or thrown. A reference result is a JNI reference.
  virtual void native_returned(Thread& thread, uint64_t result) = 0;

 protected:
  ~Debugger() = default;
};

[[gnu::visibility("hidden")]] inline Debugger* debugger = nullptr;

inline void report_method_entry(Thread& thread) { debugger->method_entered(thread); }
inline void report_native_return(Thread& thread, uint64_t result) { debugger->native_returned(thread, result); }

}  // namespace carafe
