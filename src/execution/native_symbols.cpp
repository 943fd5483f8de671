#include "execution/native_symbols.h"

#include <cxxabi.h>
#include <dlfcn.h>

#include <cstdlib>

namespace carafe {

backtrace_state* native_symbols() {
  static backtrace_state* const state = backtrace_create_state(nullptr, 1, ignore_backtrace_error, nullptr);
  return state;
}

// dladdr() knows only what a library exports, and libbacktrace only the libraries that were there at its first use.
std::string native_symbol_at(const void* pc) {
  const char* name = nullptr;
  auto take = [](void* result, uintptr_t, const char* symbol, uintptr_t, uintptr_t) {
    *static_cast<const char**>(result) = symbol;
  };
  backtrace_syminfo(native_symbols(), reinterpret_cast<uintptr_t>(pc), take, ignore_backtrace_error, &name);
  if (Dl_info library{}; !name && dladdr(pc, &library) != 0) name = library.dli_sname;
  if (!name) return "";
  char* demangled =
      std::string_view(name).starts_with("_Z") ? abi::__cxa_demangle(name, nullptr, nullptr, nullptr) : nullptr;
  std::string result = demangled ? demangled : name;
  std::free(demangled);
  return result;
}

}  // namespace carafe
