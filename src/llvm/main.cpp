// carafe-llvm IDLE_MILLISECONDS: compiles the modules that a VM sends over the socket that is its standard input.
//
// It ends when that socket closes, even in the middle of a module, and when it has had no work for that long.
#include <poll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "base/format.h"
#include "base/os.h"
#include "llvm/module_compiler.h"

namespace {

// Beside a thread of the VM it gets a quarter of a processor, so that it also finishes where there is only one.
constexpr int added_niceness = 5;

// Neither the VM's list of children nor its terminal and working folder are to know of this process.
bool detach() {
  const pid_t worker = fork();
  if (worker != 0) _exit(worker < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
  const rlimit no_core{};
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + added_niceness);
  // A session of its own would have the scheduler weigh it as much as the whole of the VM's.
  return setpgid(0, 0) == 0 && chdir("/") == 0 && setrlimit(RLIMIT_CORE, &no_core) == 0;
}

[[noreturn]] void end_with_socket() {
  pollfd socket{.fd = STDIN_FILENO, .events = POLLRDHUP};
  TEMP_FAILURE_RETRY(poll(&socket, 1, -1));
  _exit(EXIT_SUCCESS);
}

}  // namespace

int main(int count, char** arguments) {
  using namespace carafe;
  struct stat input{};
  if (count != 2 || fstat(STDIN_FILENO, &input) != 0 || !S_ISSOCK(input.st_mode)) {
    print_error("carafe-llvm compiles for Carafe's VM, which starts it when it is needed.\n");
    return EXIT_FAILURE;
  }
  // The VM needs a moment to send its first module.
  const int64_t idle_nanos =
      std::clamp<int64_t>(std::strtoll(arguments[1], nullptr, 10), 100, INT32_MAX) * nanos_per_milli;
  if (!detach()) return EXIT_FAILURE;
  std::thread(end_with_socket).detach();
  start_llvm();
  for (compiler::Message answer; compiler::send_message(STDIN_FILENO, answer, os::forever);) {
    const auto request = compiler::receive_message(STDIN_FILENO, os::monotonic_nanos() + idle_nanos);
    if (!request) break;
    answer = compile_module(request->content);
  }
  _exit(EXIT_SUCCESS);
}
