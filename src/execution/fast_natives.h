// The native methods that cost less than the way to them through JNI. Here they run in their caller's state, with no
// frame and no handles. A case that must throw or may collect is declined, and goes through JNI after all.
#pragma once

#include "object/value.h"
#include "runtime/thread.h"

namespace carafe {

// The arguments as they lie on an operand stack.
struct Arguments {
  template <typename T>
  T at(int first_slot) const {
    return first[-(first_slot + (std::is_arithmetic_v<T> && sizeof(T) == 8 ? 1 : 0))].template as<T>();
  }
  Ref<Object> object(int slot) const { return at<Ref<Object>>(slot); }

  const Value* first;
};

struct FastOutcome {
  Value result = 0;
  bool is_done = true;
};

// Never reaches a safepoint.
using FastNative = FastOutcome (*)(Thread& thread, Arguments arguments);

// Null for most methods.
FastNative find_fast_native(const Method& method);

}  // namespace carafe
