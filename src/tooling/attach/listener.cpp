#include "tooling/attach/listener.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "base/flags.h"
#include "runtime/memory_budget.h"
#include "runtime/safepoint.h"
#include "runtime/threads.h"
#include "runtime/vm.h"
#include "tooling/attach/operations.h"

namespace carafe::attach {
namespace {

constexpr int bad_version_status = 101;
// A tool that stalls must not keep the others out.
constexpr timeval patience{.tv_sec = 10};

// Guards the other two, for the main thread and the one that handles signals.
std::mutex starting_mutex;
int listening_socket = -1;
bool is_awaited = false;

std::string socket_path() { return format("/tmp/.java_pid{}", getpid()); }

bool is_trusted(uid_t user) { return user == 0 || user == geteuid(); }

bool is_trusted_peer(int connection) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return false;
  return peer.uid == 0 || (peer.uid == geteuid() && peer.gid == getegid());
}

bool is_trusted_file(const std::string& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 && is_trusted(status.st_uid);
}

// The socket gets its name only once nobody else can open it. Returns -1 on failure.
int open_socket() {
  std::string path = socket_path();
  sockaddr_un address{.sun_family = AF_UNIX};
  (path + ".tmp").copy(address.sun_path, sizeof address.sun_path - 1);
  unlink(address.sun_path);
  int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  // On Linux, the file that bind() makes has the socket's own mode.
  bool is_open = listener >= 0 && fchmod(listener, S_IRUSR | S_IWUSR) == 0 &&
                 bind(listener, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0 &&
                 chown(address.sun_path, geteuid(), getegid()) == 0 && listen(listener, SOMAXCONN) == 0 &&
                 rename(address.sun_path, path.c_str()) == 0;
  if (is_open) return listener;
  warn(format("Cannot listen for tools on {}: {}", path, std::strerror(errno)));
  unlink(address.sun_path);
  close(listener);
  return -1;
}

void write_reply(int connection, const Reply& reply) {
  std::string text = format("{}\n{}", reply.status, reply.output);
  for (std::string_view rest = text; !rest.empty();) {
    ssize_t count = TEMP_FAILURE_RETRY(send(connection, rest.data(), rest.size(), MSG_NOSIGNAL));
    if (count < 0) return;
    rest.remove_prefix(count);
  }
}

// The thread is safe.
void answer(Thread& thread, int connection) {
  for (int option : {SO_RCVTIMEO, SO_SNDTIMEO}) setsockopt(connection, SOL_SOCKET, option, &patience, sizeof patience);
  const std::optional<Request> request = read_request([&](std::span<char> buffer) -> size_t {
    return std::max<ssize_t>(TEMP_FAILURE_RETRY(read(connection, buffer.data(), buffer.size())), 0);
  });
  if (!request) return;
  Reply reply{.status = bad_version_status};
  if (request->has_known_version()) {
    RunningRegion running(thread);
    reply = perform(thread, request->operation, request->arguments);
  }
  write_reply(connection, reply);
}

void serve(Thread& thread, int listener) {
  SafeRegion waiting(thread);
  for (;;) {
    int connection = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC);
    // The socket was shut down, or the program has closed it.
    if (connection < 0 && (errno == EINVAL || errno == EBADF || errno == ENOTSOCK)) break;
    if (connection < 0) {
      // Descriptors may be free again soon.
      usleep(100'000);
      continue;
    }
    if (is_trusted_peer(connection)) answer(thread, connection);
    close(connection);
    // A tool may have needed tables as large as the heap.
    trim_native_memory();
  }
}

void start_listener(Thread& thread) {
  // Something has removed the socket's file. This ends the thread that waits on it.
  if (listening_socket >= 0) shutdown(listening_socket, SHUT_RDWR);
  int listener = listening_socket = open_socket();
  if (listener < 0) return;
  [[maybe_unused]] static const int once = std::atexit([] { unlink(socket_path().c_str()); });
  auto body = [listener](Thread& self) { serve(self, listener); };
  if (start_vm_thread(thread, "Attach Listener", vm.system_thread_group, body).ok()) return;
  thread.take_exception();
  unlink(socket_path().c_str());
}

}  // namespace

void allow_attaching(Thread& thread) {
  std::unique_lock lock = lock_safely(thread, starting_mutex);
  if (listening_socket >= 0) return;
  // An earlier process with this id may have left one, which tools would try in vain.
  unlink(socket_path().c_str());
  if (flags.disable_attach_mechanism) return;
  // Under -Xrs no signal could start it.
  if (flags.start_attach_listener || flags.reduce_signal_usage || is_awaited) start_listener(thread);
}

bool answer_signal(Thread& thread) {
  std::string trigger = format(".attach_pid{}", getpid());
  if (flags.disable_attach_mechanism || (!is_trusted_file(trigger) && !is_trusted_file("/tmp/" + trigger)))
    return false;
  std::unique_lock lock = lock_safely(thread, starting_mutex);
  is_awaited = true;
  if (vm.has_reached(VmPhase::live) && (listening_socket < 0 || !is_trusted_file(socket_path())))
    start_listener(thread);
  return true;
}

}  // namespace carafe::attach
