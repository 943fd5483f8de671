// The process that is started forks and ends at once, so the one that works is no child of the VM's. It ends when its
// socket closes, which is how the VM gets rid of one that hangs.
#include "compiler/llvm/llvm_process.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <mutex>
#include <utility>

#include "base/check.h"
#include "base/flags.h"
#include "base/format.h"
#include "base/os.h"

namespace carafe::compiler {
namespace {

constexpr int most_losses = 3;
constexpr int no_socket = -1;

std::mutex turn;
int connection = no_socket;
std::atomic<int> losses = 0;

std::string program_path() {
  if (!flags.llvm_program.empty()) return flags.llvm_program;
  Dl_info library;
  CHECK(dladdr(reinterpret_cast<void*>(&program_path), &library) != 0);
  const std::string_view path = library.dli_fname;
  return format("{}carafe-llvm", path.substr(0, path.rfind('/') + 1));
}

// Its standard input is the socket, and it has no other descriptor of this process. Gives an error number.
int spawn(std::string program, int socket, pid_t& child) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_WRONLY, 0);
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  std::string idle_time = format("{}", flags.llvm_idle_time);
  char* const arguments[] = {program.data(), idle_time.data(), nullptr};
  char* const environment[] = {nullptr};
  const int error = posix_spawn(&child, program.c_str(), &actions, nullptr, arguments, environment);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

void disconnect() { close(std::exchange(connection, no_socket)); }

Message lose(int64_t deadline) {
  disconnect();
  losses++;
  return Message::failure(os::monotonic_nanos() >= deadline ? "carafe-llvm did not answer in time"
                                                            : "carafe-llvm ended without an answer");
}

Message start(int64_t deadline) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    return Message::failure(format("no socket for carafe-llvm: {}", std::strerror(errno)));
  }
  connection = ends[0];
  const std::string program = program_path();
  pid_t child = 0;
  const int error = spawn(program, ends[1], child);
  close(ends[1]);
  if (error != 0) {
    disconnect();
    losses += error == ENOENT ? most_losses : 1;
    return Message::failure(format("cannot run {}: {}", program, std::strerror(error)));
  }
  const bool is_ready = receive_message(connection, deadline).has_value();
  // It has done its part by now, or never will.
  if (waitpid(child, nullptr, WNOHANG) == 0) {
    kill(child, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
  }
  return is_ready ? Message{} : lose(deadline);
}

std::optional<Message> exchange(const std::string& module, int64_t deadline) {
  if (!send_message(connection, {.content = module}, deadline)) return std::nullopt;
  return receive_message(connection, deadline);
}

Message ask(const std::string& module) {
  const std::scoped_lock lock(turn);
  if (is_llvm_given_up()) return Message::failure("carafe-llvm has been given up");
  const int64_t deadline =
      os::monotonic_nanos() + (std::clamp<int64_t>(flags.llvm_time_limit, 0, INT32_MAX) * nanos_per_milli);
  if (connection != no_socket) {
    if (std::optional<Message> answer = exchange(module, deadline)) return *answer;
    if (os::monotonic_nanos() >= deadline) return lose(deadline);
    // It will have ended for lack of work.
    disconnect();
  }
  if (Message started = start(deadline); started.is_failure) return started;
  const std::optional<Message> answer = exchange(module, deadline);
  return answer ? *answer : lose(deadline);
}

}  // namespace

std::string ask_llvm(const std::string& module, ObjectCode& code) {
  if (flags.print_llvm) print("{}", module);
  const Message answer = ask(module);
  if (answer.is_failure) return answer.content;
  return code.unpack(answer.content) ? "" : "carafe-llvm's answer holds no code";
}

bool is_llvm_given_up() { return losses >= most_losses; }

}  // namespace carafe::compiler
