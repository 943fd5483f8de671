#include "base/child_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/format.h"

namespace carafe {
namespace {

std::vector<char*> pointers_to(const std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (size_t i = 0; i < texts.size(); i++) pointers[i] = const_cast<char*>(texts[i].c_str());
  return pointers;
}

}  // namespace

std::optional<std::string> run_child(const std::vector<std::string>& arguments,
                                     const std::vector<std::string>& environment) {
  const std::string& program = arguments[0];
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  int error = posix_spawnp(&child, program.c_str(), &actions, nullptr, pointers_to(arguments).data(),
                           pointers_to(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  if (error == 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) != child) error = errno;
  if (error != 0) return format("Cannot run {}: {}", program, std::strerror(error));
  if (WIFSIGNALED(status)) return format("{} was ended by signal {}", program, WTERMSIG(status));
  if (status != 0) return format("{} ended with status {}", program, WEXITSTATUS(status));
  return std::nullopt;
}

}  // namespace carafe
