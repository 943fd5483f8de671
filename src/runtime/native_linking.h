// Finding the C function behind a native method. Every one has JNI's signature, the VM's own included.
#pragma once

#include "runtime/thread.h"

namespace carafe {

// Returns the method's `native_code`, after setting it if need be. Throws UnsatisfiedLinkError.
Result<void*> link_native_method(Thread& thread, Method& method);

// RegisterNatives for one method, which may have been bound before: callers read `native_code` at every call. Null code
// unbinds it. Throws NoSuchMethodError.
Result<void> bind_native_method(Thread& thread, Class& type, std::string_view name, std::string_view descriptor,
                                void* code);

// One of the JDK's own libraries, such as "verify" or "zip", or a symbol of it. Fatal if missing.
void* open_jdk_library(std::string_view library);
void* jdk_library_symbol(std::string_view library, const char* symbol);

// The JNI Specification's names of a method's function, without and with its parameters. Empty for a name that cannot
// be told from another once it is escaped.
std::string short_native_name(std::string_view class_name, std::string_view method_name);
std::string long_native_name(std::string_view class_name, std::string_view method_name, std::string_view descriptor);

}  // namespace carafe
