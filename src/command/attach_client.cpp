// A VM starts to listen when it gets SIGQUIT and finds a trigger file. That signal ends most other processes, so it is
// sent only to one that has libjvm.so mapped and catches it.
#include "command/attach_client.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include <fstream>
#include <memory>

#include "command/commands.h"

namespace carafe::command {
namespace {

constexpr int pause_micros = 10'000;
constexpr int pauses_until_giving_up = 1000;

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

// The last word of that line in /proc/PID/status.
std::string status_of(pid_t process, std::string_view key) {
  std::ifstream status(format("/proc/{}/status", process));
  if (!status) fail("there is no process {}", process);
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(key)) return line.substr(line.rfind('\t') + 1);
  }
  fail("the kernel does not tell the {} of process {}", key, process);
}

// As the VM names it, which may be in a container.
std::string temporary_file(pid_t process, std::string_view prefix) {
  return format("/proc/{}/root/tmp/{}{}", process, prefix, status_of(process, "NSpid"));
}

void require_vm(pid_t process) {
  std::ifstream maps(format("/proc/{}/maps", process));
  if (!maps) fail("cannot attach to process {}: {}", process, std::strerror(errno));
  for (std::string line; std::getline(maps, line);) {
    if (line.find("/libjvm.so") != std::string::npos) return;
  }
  fail("process {} is not a Java virtual machine", process);
}

bool catches_quit(pid_t process) {
  return (std::stoull(status_of(process, "SigCgt"), nullptr, 16) & (1U << (SIGQUIT - 1))) != 0;
}

// Null if nothing listens.
File connect_to(pid_t process) {
  sockaddr_un address{.sun_family = AF_UNIX};
  temporary_file(process, ".java_pid").copy(address.sun_path, sizeof address.sun_path - 1);
  File connection{fdopen(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "r"), std::fclose};
  if (!connection) fail("cannot make a socket: {}", std::strerror(errno));
  if (connect(fileno(connection.get()), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
    return {nullptr, std::fclose};
  }
  // Anybody may make a socket of that name.
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(fileno(connection.get()), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.pid != process) {
    fail("{} does not belong to process {}", address.sun_path, process);
  }
  return connection;
}

File wake_and_connect(pid_t process) {
  const std::string trigger = temporary_file(process, ".attach_pid");
  const int made = open(trigger.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (made < 0) fail("cannot attach to process {}: {}: {}", process, trigger, std::strerror(errno));
  close(made);
  const std::unique_ptr<const char, int (*)(const char*)> removal{trigger.c_str(), unlink};
  bool is_signalled = false;
  for (int pause = 0; pause < pauses_until_giving_up; pause++) {
    if (!is_signalled && catches_quit(process)) is_signalled = kill(process, SIGQUIT) == 0;
    usleep(pause_micros);
    if (File connection = connect_to(process)) return connection;
  }
  fail("process {} does not answer; it may be stopped, or run with -XX:+DisableAttachMechanism", process);
}

std::string exchange(std::FILE* connection, std::string_view request) {
  while (!request.empty()) {
    const ssize_t count = send(fileno(connection), request.data(), request.size(), MSG_NOSIGNAL);
    if (count < 0) return {};
    request.remove_prefix(count);
  }
  std::string reply;
  char buffer[BUFSIZ];
  while (const size_t count = std::fread(buffer, 1, sizeof buffer, connection)) reply.append(buffer, count);
  return reply;
}

}  // namespace

std::string ask_vm(pid_t process, std::string_view line) {
  if (status_of(process, "Tgid") != std::to_string(process)) fail("{} is a thread, not a process", process);
  require_vm(process);
  File connection = connect_to(process);
  if (!connection) connection = wake_and_connect(process);
  // The protocol's version, the operation, and three arguments.
  std::string reply = exchange(connection.get(), format("1{0}jcmd{0}{1}{0}{0}{0}", '\0', line));
  const size_t status_end = reply.find('\n');
  if (status_end == std::string::npos) fail("process {} has ended, or answers only its own user and root", process);
  std::string output = reply.substr(status_end + 1);
  if (reply.starts_with("0\n")) return output;
  fail("process {} says: {}", process, output.substr(0, output.find_last_not_of('\n') + 1));
}

}  // namespace carafe::command
