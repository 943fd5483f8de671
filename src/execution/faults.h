// The signals that an instruction causes. Some are Java's exceptions in disguise, some belong to whoever had a handler
// before the VM, and the rest end the process with a crash report.
#pragma once

#include "runtime/thread.h"

namespace carafe {

// Also ignores SIGPIPE and SIGXFSZ, which Java reports as IOExceptions.
void install_fault_handlers();

// What this thread is compiling, for the crash report.
inline thread_local const Method* method_being_compiled = nullptr;

namespace fault_detail {

using RecoveryPoint = void* [5];
[[gnu::tls_model("initial-exec")]] inline thread_local RecoveryPoint* recovery_point = nullptr;

template <typename Action>
[[nodiscard, gnu::noinline]] bool try_to(Action action) {
  RecoveryPoint point;
  if (__builtin_setjmp(point) != 0) return false;
  recovery_point = &point;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  action();
  std::atomic_signal_fence(std::memory_order_seq_cst);
  recovery_point = nullptr;
  return true;
}

}  // namespace fault_detail

// Runs an access to memory that the program named, such as a mapped file that may have been truncated. Returns false
// if it faulted. `access` is then abandoned, so it must own nothing, and must not reach a safepoint.
template <typename Access>
[[nodiscard]] bool try_access(Thread&, Access access) {
  return fault_detail::try_to(access);
}

}  // namespace carafe
