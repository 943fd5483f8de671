#include "tooling/counters/counter_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <mutex>

#include "tooling/text.h"

namespace carafe::counters {
namespace {

constexpr std::string_view folder_prefix = "hsperfdata_";
// A pipe in a file's place must not block.
constexpr int safely = O_NOFOLLOW | O_CLOEXEC | O_NONBLOCK;

// Guards the path, so that no file is made after the process has begun to exit.
std::mutex own_file_mutex;
std::string own_path;
bool has_exited = false;

void for_each_name(int folder, FunctionRef<void(const char*)> visit) {
  DIR* listing = fdopendir(openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!listing) return;
  while (const dirent* entry = readdir(listing)) visit(entry->d_name);
  closedir(listing);
}

// Root may read anybody's.
int open_trusted_folder(int parent, const char* name, bool is_only_read) {
  const int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | safely);
  struct stat status{};
  if (folder < 0) return -1;
  if (fstat(folder, &status) == 0 && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0 &&
      (status.st_uid == geteuid() || (is_only_read && geteuid() == 0))) {
    return folder;
  }
  close(folder);
  return -1;
}

std::string user_name() {
  passwd entry{};
  passwd* found = nullptr;
  char buffer[4096];
  getpwuid_r(geteuid(), &entry, buffer, sizeof buffer, &found);
  return found && !std::strchr(found->pw_name, '/') ? found->pw_name : std::to_string(geteuid());
}

bool exists(int process) { return process > 0 && (kill(process, 0) == 0 || errno != ESRCH); }

void remove_if_stale(int folder, const char* name) {
  int process = 0;
  auto [end, error] = std::from_chars(name, name + std::strlen(name), process);
  if (error != std::errc() || *end != '\0' || (process != getpid() && exists(process))) return;
  const int file = openat(folder, name, O_RDONLY | safely);
  if (file < 0 ? errno == ELOOP : flock(file, LOCK_EX | LOCK_NB) == 0) unlinkat(folder, name, 0);
  if (file >= 0) close(file);
}

void remove_own_file() {
  std::scoped_lock lock(own_file_mutex);
  has_exited = true;
  if (!own_path.empty()) unlink(own_path.c_str());
}

// All of it is written, so that a full disk shows now and not as a fault in the mapping.
int create_in(int folder, const std::string& folder_path, std::span<const char> content) {
  if (std::atexit(remove_own_file) != 0) return -1;
  std::scoped_lock lock(own_file_mutex);
  const std::string name = std::to_string(getpid());
  const int file =
      has_exited ? -1 : openat(folder, name.c_str(), O_RDWR | O_CREAT | O_EXCL | safely, S_IRUSR | S_IWUSR);
  if (file < 0) return -1;
  if (flock(file, LOCK_EX | LOCK_NB) == 0 && write(file, content.data(), content.size()) == std::ssize(content)) {
    own_path = format("{}/{}", folder_path, name);
    return file;
  }
  unlinkat(folder, name.c_str(), 0);
  close(file);
  return -1;
}

// In a container, a process has another id than the one that a tool outside knows.
int innermost_id(int process) {
  int id = process;
  for_each_line_of(format("/proc/{}/status", process), [&](const char* line) {
    if (std::string_view(line).starts_with("NSpid:")) id = std::atoi(std::strrchr(line, '\t'));
  });
  return id;
}

int open_in(int folder, const std::string& name, struct stat& status) {
  int file = openat(folder, name.c_str(), O_RDWR | safely);
  if (file < 0 && errno != ENOENT) file = openat(folder, name.c_str(), O_RDONLY | safely);
  if (file < 0 || (fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 1)) return file;
  close(file);
  return -1;
}

}  // namespace

int create_counter_file(std::span<const char> content, const std::string& temporary_folder) {
  const std::string path = format("{}/{}{}", temporary_folder, folder_prefix, user_name());
  mkdir(path.c_str(), S_IRWXU | S_IRGRP | S_IXGRP | S_IROTH | S_IXOTH);
  const int folder = open_trusted_folder(AT_FDCWD, path.c_str(), false);
  if (folder < 0) return -1;
  for_each_name(folder, [&](const char* name) { remove_if_stale(folder, name); });
  const int file = create_in(folder, path, content);
  close(folder);
  return file;
}

// If several users have a file of that name, the newest is the living process's.
int open_counter_file(int process, const std::string& temporary_folder) {
  if (!exists(process)) return -1;
  const int id = innermost_id(process);
  const std::string place = id == process ? temporary_folder : format("/proc/{}/root{}", process, temporary_folder);
  const int parent = open(place.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (parent < 0) return -1;
  int newest = -1;
  time_t newest_time = 0;
  for_each_name(parent, [&](const char* name) {
    const int folder = std::string_view(name).starts_with(folder_prefix) ? open_trusted_folder(parent, name, true) : -1;
    if (folder < 0) return;
    struct stat status{};
    int file = open_in(folder, std::to_string(id), status);
    close(folder);
    if (file >= 0 && status.st_ctime >= newest_time) {
      std::swap(file, newest);
      newest_time = status.st_ctime;
    }
    if (file >= 0) close(file);
  });
  close(parent);
  return newest;
}

}  // namespace carafe::counters
