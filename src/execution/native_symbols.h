// The names of C and C++ functions.
#pragma once

#include <cstdint>
#include <string>

// From GCC's libbacktrace, whose header lies among GCC's own, where Clang must not look.
extern "C" {
struct backtrace_state;
using BacktraceError = void (*)(void* data, const char* message, int error);
backtrace_state* backtrace_create_state(const char* program, int is_threaded, BacktraceError error, void* data);
int backtrace_simple(backtrace_state* state, int skip, int (*visit)(void* data, uintptr_t pc), BacktraceError error,
                     void* data);
int backtrace_syminfo(backtrace_state* state, uintptr_t address,
                      void (*take)(void* data, uintptr_t pc, const char* name, uintptr_t start, uintptr_t size),
                      BacktraceError error, void* data);
}

namespace carafe {

backtrace_state* native_symbols();
inline void ignore_backtrace_error(void*, const char*, int) {}

// Demangled. Empty if no symbol covers the address.
std::string native_symbol_at(const void* pc);

}  // namespace carafe
