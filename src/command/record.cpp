#include "command/record.h"

#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <csignal>
#include <cstring>

#include "base/recording_folder.h"
#include "command/attach_client.h"
#include "command/recording_page.h"

namespace carafe::command {
namespace {

// They stay blocked, so that the page is still written and the folder removed. Gives the mask that there was.
sigset_t block_signals(sigset_t& blocked, std::initializer_list<int> numbers) {
  sigemptyset(&blocked);
  for (int number : numbers) sigaddset(&blocked, number);
  sigset_t all = blocked;
  // Writes then fail, and say why.
  for (int number : {SIGXFSZ, SIGPIPE}) sigaddset(&all, number);
  sigset_t before;
  sigprocmask(SIG_BLOCK, &all, &before);
  return before;
}

// A bare `java` means Carafe's: that in PATH if it is one, and otherwise this home's.
std::string choose_program(const std::string& name) {
  const fs::path own = own_home() / "bin" / name;
  if (name.find('/') != std::string::npos || !fs::is_regular_file(own)) return name;
  std::error_code error;
  for (std::string_view rest = std::getenv("PATH") ? std::getenv("PATH") : ""; !rest.empty();) {
    const std::string_view folder = rest.substr(0, rest.find(':'));
    rest.remove_prefix(std::min(folder.size() + 1, rest.size()));
    const fs::path found = fs::canonical(fs::path(folder) / name, error);
    if (!error) return fs::exists(found.parent_path() / "carafe", error) ? name : own.string();
  }
  return own;
}

// Gives zero if it cannot.
pid_t launch(std::vector<std::string> words, const sigset_t& mask) {
  words[0] = choose_program(words[0]);
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &mask);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], nullptr, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) print_error("carafe: Cannot run {}: {}\n", words[0], std::strerror(error));
  return error == 0 ? child : 0;
}

// What is typed at a terminal has reached the child already. Gives the status as waitpid() does.
int relay_signals(pid_t child, const sigset_t& blocked) {
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t signal{};
    const int number = sigwaitinfo(&blocked, &signal);
    const bool is_typed = signal.si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);
    if (number > 0 && number != SIGCHLD && !is_typed) kill(child, number);
  }
  return status;
}

// Gives the status as waitpid() does.
int record_command(const RecordOptions& options) {
  constexpr int cannot_run = 127;
  if (options.seconds > 0) fail("--seconds is for a running process; a command is recorded until it ends");
  sigset_t blocked;
  const sigset_t mask = block_signals(blocked, {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGCHLD});
  std::signal(SIGCHLD, SIG_DFL);
  RecordingPage page(options.output);
  const RecordingFolder folder(fs::temp_directory_path());
  setenv(recording_folder_variable, folder.path().c_str(), 1);
  const pid_t child = launch(options.subject, mask);
  if (child == 0) return W_EXITCODE(cannot_run, 0);
  const int status = relay_signals(child, blocked);
  try {
    const std::vector<std::string> recordings = folder.read_recordings();
    if (recordings.empty())
      fail("There is no recording: {} ran no Carafe VM that came to an orderly end", options.subject[0]);
    page.write(recordings);
  } catch (const std::exception& error) {
    print_error("carafe: {}\n", error.what());
  }
  return status;
}

// The child has left its core dump, if any, and this process adds none.
int end_like_child(int status) {
  if (!WIFSIGNALED(status)) return WEXITSTATUS(status);
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none);
  std::signal(WTERMSIG(status), SIG_DFL);
  sigset_t ending;
  sigemptyset(&ending);
  sigaddset(&ending, WTERMSIG(status));
  sigprocmask(SIG_UNBLOCK, &ending, nullptr);
  raise(WTERMSIG(status));
  return 128 + WTERMSIG(status);
}

// Gives whether it is the process that has ended, and not the time or the user's patience.
bool wait_for_end(int process, int signals, double seconds) {
  pollfd watched[] = {{.fd = process, .events = POLLIN}, {.fd = signals, .events = POLLIN}};
  poll(watched, std::size(watched), seconds > 0 ? static_cast<int>(std::max(seconds * 1000, 1.0)) : -1);
  return watched[0].revents != 0;
}

void record_process(pid_t id, const RecordOptions& options) {
  const auto process = static_cast<int>(syscall(SYS_pidfd_open, id, 0));
  struct stat owner{};
  if (process < 0 || stat(format("/proc/{}", id).c_str(), &owner) != 0)
    fail("Cannot watch process {}: {}", id, std::strerror(errno));
  sigset_t blocked;
  block_signals(blocked, {SIGINT, SIGTERM, SIGHUP});
  RecordingPage page(options.output);
  // That is where the VM has its socket too, whatever TMPDIR says.
  const RecordingFolder folder("/tmp");
  if (geteuid() == 0 && lchown(folder.path().c_str(), owner.st_uid, owner.st_gid) != 0) {
    fail("Cannot share {} with process {}: {}", folder.path().string(), id, std::strerror(errno));
  }
  if (ask_vm(id, "VM.version").find("Carafe") == std::string::npos) fail("Process {} does not run on Carafe", id);
  ask_vm(id, format("Recording.start {}", folder.path().string()));
  print_error("carafe: recording process {} {}; Ctrl-C stops it\n", id,
              options.seconds > 0 ? format("for {} s", options.seconds) : "until it ends");
  try {
    if (!wait_for_end(process, signalfd(-1, &blocked, SFD_CLOEXEC), options.seconds)) ask_vm(id, "Recording.stop");
  } catch (const std::exception&) {
    // A VM that ends meanwhile does not answer, but leaves its data.
    if (folder.read_recordings().empty()) throw;
  }
  const std::vector<std::string> recordings = folder.read_recordings();
  if (recordings.empty()) fail("There is no recording: process {} came to no orderly end", id);
  page.write(recordings);
}

}  // namespace

int record(const RecordOptions& options) {
  const std::string& first = options.subject.front();
  pid_t id = 0;
  const auto [end, error] = std::from_chars(first.data(), first.data() + first.size(), id);
  if (options.subject.size() > 1 || error != std::errc() || end != first.data() + first.size()) {
    return end_like_child(record_command(options));
  }
  record_process(id, options);
  return 0;
}

}  // namespace carafe::command
