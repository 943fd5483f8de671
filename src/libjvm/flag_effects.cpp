#include "libjvm/flag_effects.h"

#include <sys/resource.h>

#include "base/cgroup.h"
#include "base/log.h"
#include "heap/identity_hashes.h"
#include "libjvm/flag_reference.h"
#include "machine/code_space.h"
#include "runtime/garbage_collection.h"
#include "runtime/lifetime.h"
#include "runtime/vm.h"
#include "runtime/vm_flags.h"

namespace carafe {
namespace {

// The image's objects keep their hashes, so those come from another sequence than the program's.
enum class HashSeed : uint8_t { image, start_up, program };

void seed_hashes(HashSeed seed) { heap::seed_hashes(static_cast<uint64_t>(seed)); }

void raise_file_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur == limit.rlim_max) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

void* self_destruct(void*) {
  int64_t deadline = vm.start_nanos + static_cast<int64_t>(std::min(flags.self_destruct_minutes * 60e9, 1e18));
  for (std::atomic<uint32_t> never; os::monotonic_nanos() < deadline;) os::futex_wait(never, 0, deadline);
  print("VM self-destructed\n");
  std::_Exit(-1);
}

void log_container() {
  if (!is_logged(LogTopic::os_container)) return;
  auto text_of = [](std::optional<int64_t> limit) { return limit ? std::to_string(*limit) : "Unlimited"; };
  log(LogTopic::os_container, "Memory Limit is: {}", text_of(os::Cgroup::own().memory_limit()));
  log(LogTopic::os_container, "CPU Quota is: {}", text_of(os::Cgroup::own().processors()));
  log(LogTopic::os_container, "active_processor_count: {}", available_processors());
}

void report_at_exit() {
  log_final_heap_usage();
  if (!flags.print_code_cache) return;
  size_t size = code_space::capacity() / kib;
  size_t used = code_space::method_bytes() / kib;
  print("CodeCache: size={}Kb used={}Kb free={}Kb\n", size, used, size - used);
}

}  // namespace

void obey_early_flags() {
  seed_hashes(flags.make_jdk_image ? HashSeed::image : HashSeed::start_up);
  if (flags.raise_file_limit) raise_file_limit();
  if (!flags.unload_classes) static NoUnloading forever;
  if (flags.self_destruct_minutes > 0) os::start_thread("Self Destruct", self_destruct, nullptr);
  log_container();
  when_vm_has_stopped(report_at_exit);
}

void obey_late_flags() {
  // How many hashes start-up took depends on the image and the options.
  if (!flags.make_jdk_image) seed_hashes(HashSeed::program);
  if (flags.print_command_line_flags) print("{}\n", describe_chosen_flags());
  if (flags.print_flags_final) print("{}", describe_flags());
  if (flags.print_flags_ranges) print("{}", describe_flag_ranges());
  log(LogTopic::startup_time, "Create VM, {:.7f} secs",
      static_cast<double>(os::monotonic_nanos() - vm.start_nanos) / 1e9);
}

}  // namespace carafe
