// The names of C and C++ functions.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/hash_map.h"

// From GCC's libbacktrace, whose header lies among GCC's own, where Clang must not look.
extern "C" {
struct backtrace_state;
using BacktraceError = void (*)(void* data, const char* message, int error);
backtrace_state* backtrace_create_state(const char* program, int is_threaded, BacktraceError error, void* data);
int backtrace_simple(backtrace_state* state, int skip, int (*visit)(void* data, uintptr_t pc), BacktraceError error,
                     void* data);
}

namespace carafe {

backtrace_state* native_symbols();
inline void ignore_backtrace_error(void*, const char*, int) {}

// Reads the symbol tables of the libraries that it is asked about. dladdr() knows only what they export, and
// libbacktrace first unpacks the debugging data of them all, which takes longer than a short program.
class FunctionNames {
 public:
  // Demangled. Empty if no symbol covers the address.
  std::string at(const void* pc);

 private:
  struct Symbol {
    uint64_t start;
    uint64_t size;
    uint32_t name;
  };
  struct Table {
    std::vector<Symbol> symbols;  // By their start.
    std::vector<char> names;
  };

  static Table read_table(const char* path);

  HashMap<const void*, Table> tables_;
};

inline std::string native_symbol_at(const void* pc) { return FunctionNames().at(pc); }

}  // namespace carafe
