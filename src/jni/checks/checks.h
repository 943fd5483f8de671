// -Xcheck:jni. Each function of the table is wrapped, and what a wrapper checks follows from the function's name and
// the types of its parameters. A call that would corrupt the VM ends the process; a careless one gives a warning.
#pragma once

#include <span>

#include "jni/functions.h"

namespace carafe::jni_checks {

// Replaces each function by one that checks, and then calls it.
void wrap(JniTable& table);

enum class Kind : uint8_t {
  other,
  object,
  type,
  string,
  throwable,
  array,
  object_array,
  primitive_array,
  method,
  field,
  value_array,
  value_list,
  text,
};

struct Argument {
  Kind kind = Kind::other;
  BasicType element = BasicType::reference;  // Of a primitive array.
  uintptr_t bits = 0;                        // Zero for a floating-point number.

  template <typename T>
  T as() const {
    return reinterpret_cast<T>(bits);
  }
};

struct Call {
  JNIEnv* env;
  std::string_view name;  // A function that takes "..." goes by the name of its twin that takes a va_list.
  std::span<Argument> arguments;
};

// May replace a pointer that is being released by the one that the VM gave.
void before(const Call& call);
// Returns what native code gets in place of `result`, which is null unless the function returns a pointer.
void* after(const Call& call, void* result);

// For the two files behind those. The thread is running.
void check_arguments(Thread& thread, const Call& call);
[[noreturn]] void refuse(Thread* thread, std::string_view reason);

}  // namespace carafe::jni_checks
