#include "runtime/out_of_memory.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "base/log.h"
#include "base/output.h"
#include "runtime/events.h"
#include "runtime/witness.h"

namespace carafe {
namespace {

std::atomic<bool> has_acted = false;

void announce_end(Thread& thread, std::string_view manner, std::string_view message) {
  print("{} due to java.lang.OutOfMemoryError: {}\n", manner, message);
  if (witness) witness->vm_ending(thread);
}

}  // namespace

void act_on_out_of_memory(Thread& thread, std::string_view message) {
  if (observer) observer->memory_exhausted(thread, message);
  if (has_acted.exchange(true)) {
    // Daemons go on, as the first thread's command may be a tool that attaches.
    if (!thread.is_daemon) give_way_to_out_of_memory(thread);
    return;
  }
  if (out_of_memory_listener) out_of_memory_listener(thread, message);
  if (!flags.on_out_of_memory.empty()) print("#\n# java.lang.OutOfMemoryError: {}\n", message);
  for (const std::string& pattern : flags.on_out_of_memory) {
    SafeRegion waiting{thread};
    run_user_command("OnOutOfMemoryError", pattern, flags.output_to_stderr ? STDERR_FILENO : STDOUT_FILENO);
  }
  if (flags.crash_on_out_of_memory) {
    announce_end(thread, "Aborting", message);
    fatal("OutOfMemory encountered: {}", message);
  }
  if (flags.exit_on_out_of_memory) {
    announce_end(thread, "Terminating", message);
    std::_Exit(3);
  }
}

void give_way_to_out_of_memory(Thread& thread) {
  if (!has_acted || !(flags.exit_on_out_of_memory || flags.crash_on_out_of_memory)) return;
  SafeRegion waiting{thread};
  for (;;) pause();
}

void run_user_command(std::string_view flag, const std::string& pattern, int output) {
  std::string command = with_process_id(pattern);
  write_all(output, format("# -XX:{}=\"{}\"\n#   Executing /bin/sh -c \"{}\"...\n", flag, pattern, command));
  // system() would ignore SIGQUIT meanwhile, by which a tool such as jstack asks to attach.
  const char* arguments[] = {"sh", "-c", command.c_str(), nullptr};
  pid_t child = 0;
  if (int error = posix_spawn(&child, "/bin/sh", nullptr, nullptr, const_cast<char**>(arguments), environ))
    return void(write_all(output, format("# Could not run it: {}\n", std::strerror(error))));
  TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
}

}  // namespace carafe
