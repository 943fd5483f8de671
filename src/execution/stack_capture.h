// The stack of the current thread, as a signal handler finds it at any instruction.
//
// A capture takes no lock and follows no pointer into metadata. Around a call the newest frame is half built, so a word
// that it takes for a method may be something else: whoever reads a capture checks each before using it, and does so
// before the next pause that frees code or classes.
#pragma once

#include <cstdint>

namespace carafe {

struct CapturedFrame {
  enum class Kind : uint8_t {
    instruction,     // Where the thread was. In generated or native code, as is the next.
    return_address,  //
    interpreted,     // Perhaps a MethodState*.
    native_method,   // Perhaps a Method*.
  };

  Kind kind;
  const void* word;
};

struct CapturedStack {
  static constexpr uint32_t capacity = 1023;

  uint32_t count;
  bool is_virtual_thread;          // The carrier's own frames are then left out.
  CapturedFrame frames[capacity];  // The newest first.
};

// `context` is the handler's third argument.
void capture_stack(void* context, CapturedStack& stack);

}  // namespace carafe
