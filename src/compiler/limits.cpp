#include "compiler/limits.h"

#include "base/flags.h"
#include "base/os.h"

namespace carafe::compiler {
namespace {

bool is_too_long(int64_t nanos) {
  return flags.compile_time_limit > 0 && nanos / nanos_per_milli >= flags.compile_time_limit;
}

}  // namespace

Limits::Limits(const Arena& arena)
    : arena_(arena), start_nanos_(os::monotonic_nanos()), start_cpu_nanos_(os::thread_cpu_nanos()) {}

bool Limits::are_exceeded() {
  seen_bytes_ = arena_.reserved_bytes();
  if (seen_bytes_ > flags.compile_memory_limit) {
    refusal_ = "it takes more memory than CompileMemoryLimit";
  } else if (is_too_long(os::monotonic_nanos() - start_nanos_) &&
             is_too_long(os::thread_cpu_nanos() - start_cpu_nanos_)) {
    // Only processor time counts, but reading that takes a system call.
    refusal_ = "it takes more time than CompileTaskTimeout";
  }
  return !refusal_.empty();
}

}  // namespace carafe::compiler
