// Finding the C function behind a native method. Every one has JNI's signature, the VM's own included.
#pragma once

#include "runtime/thread.h"

namespace carafe {

// Returns the method's `native_code`, after setting it if need be. Throws UnsatisfiedLinkError.
Result<void*> link_native_method(Thread& thread, Method& method);

// A symbol of one of the JDK's own libraries, such as "verify" or "zip", which is loaded if need be. Fatal if missing.
void* jdk_library_symbol(std::string_view library, const char* symbol);

}  // namespace carafe
