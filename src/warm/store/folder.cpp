#include "warm/store/folder.h"

#include <fcntl.h>
#include <sys/random.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "base/bits.h"
#include "base/format.h"
#include "base/os.h"

namespace carafe::store {
namespace {

constexpr size_t id_digits = program_id_bits / 4;
constexpr size_t time_digits = 16;
constexpr size_t stem_length = time_digits + 1 + 16;
// A live VM finishes its draft within about a minute.
constexpr int64_t draft_lifetime_nanos = 120'000'000'000;
constexpr size_t usage_unit = 16 * kib;
// For the files that all programs share, which may appear after the last eviction.
constexpr size_t uncounted_size = 96 * kib;
constexpr size_t stat_block_size = 512;

bool is_hexadecimal(std::string_view text) { return text.find_first_not_of("0123456789abcdef") == std::string::npos; }

bool has_form(std::string_view name, std::string_view suffix) {
  return name.size() == stem_length + suffix.size() && name.ends_with(suffix) &&
         is_hexadecimal(name.substr(0, time_digits));
}

int64_t time_in_name(const std::string& path) { return std::strtoll(&path[path.rfind('/') + 1], nullptr, 16); }

std::string unique_path(std::string_view folder, int64_t time, std::string_view suffix) {
  uint64_t random = 0;
  (void)getrandom(&random, sizeof random, GRND_NONBLOCK);
  return format("{}/{:016x}-{:016x}{}", folder, time, random, suffix);
}

struct stat status_of(const std::string& path) {
  struct stat status{};
  lstat(path.c_str(), &status);
  return status;
}

void make_folders(const std::string& path) {
  if (mkdir(path.c_str(), S_IRWXU) == 0 || errno != ENOENT || path.rfind('/') == std::string::npos) return;
  make_folders(path.substr(0, path.rfind('/')));
  mkdir(path.c_str(), S_IRWXU);
}

bool remove_file(const std::string& path) { return unlink(path.c_str()) == 0 || errno == ENOENT; }

}  // namespace

std::string default_cache_path() {
  // The specification has relative paths ignored.
  if (const char* base = secure_getenv("XDG_CACHE_HOME"); base && *base == '/') return format("{}/carafe", base);
  const char* home = secure_getenv("HOME");
  struct stat status{};
  if (!home || *home != '/' || stat(home, &status) != 0) return {};
  // Under sudo, it would leave folders there that their user cannot remove.
  if (status.st_uid != 0 && geteuid() == 0) return {};
  return format("{}/.cache/carafe", home);
}

std::vector<std::string> ProgramFolder::packs() const {
  std::vector<std::string> paths = list_folder(path_);
  std::erase_if(paths, [](const std::string& name) { return !has_form(name, ".pack"); });
  for (std::string& name : paths) name = format("{}/{}", path_, name);
  return paths;
}

bool ProgramFolder::is_trusted() const {
  const struct stat status = status_of(path_);
  return S_ISDIR(status.st_mode) && store::is_trusted(status);
}

std::string ProgramFolder::new_draft_path() const { return unique_path(path_, os::epoch_nanos(), ".draft"); }

std::string ProgramFolder::new_pack_path() const {
  // They may come from a machine whose clock is ahead.
  std::vector<std::string> earlier = packs();
  int64_t latest = earlier.empty() ? 0 : std::min(time_in_name(earlier.back()), INT64_MAX - 1);
  return unique_path(path_, std::max(os::epoch_nanos(), latest + 1), ".pack");
}

std::string ProgramFolder::path_replacing(const std::string& pack) {
  return unique_path(pack.substr(0, pack.rfind('/')), time_in_name(pack), ".pack");
}

ProgramFolder::Usage ProgramFolder::usage() const {
  Usage usage{.bytes = status_of(path_).st_blocks * stat_block_size};
  for (const std::string& name : list_folder(path_)) {
    struct stat status = status_of(format("{}/{}", path_, name));
    usage.bytes += status.st_blocks * stat_block_size;
    usage.last_used_nanos = std::max(usage.last_used_nanos, modification_time(status));
  }
  return usage;
}

void ProgramFolder::mark_used() const {
  if (std::vector<std::string> all = packs(); !all.empty()) {
    utimensat(AT_FDCWD, all.back().c_str(), nullptr, AT_SYMLINK_NOFOLLOW);
  }
}

void ProgramFolder::remove_abandoned_drafts() const {
  for (const std::string& name : list_folder(path_)) {
    if (has_form(name, ".draft") && std::abs(os::epoch_nanos() - time_in_name(name)) > draft_lifetime_nanos) {
      remove_file(format("{}/{}", path_, name));
    }
  }
}

bool ProgramFolder::remove() const {
  for (const std::string& name : list_folder(path_)) {
    if (has_form(name, ".pack") || has_form(name, ".draft") || name == "last-run") {
      remove_file(format("{}/{}", path_, name));
    }
  }
  return rmdir(path_.c_str()) == 0 || errno == ENOENT;
}

FolderAccess CacheFolder::access() const {
  struct stat status{};
  if (stat(path_.c_str(), &status) != 0) return FolderAccess::absent;
  if (!S_ISDIR(status.st_mode) || !is_trusted(status)) return FolderAccess::untrusted;
  // Root could write regardless of the mode, which is not what whoever set it wants.
  bool is_writable = (status.st_mode & S_IWUSR) != 0 && ::access(path_.c_str(), W_OK) == 0;
  return is_writable ? FolderAccess::writable : FolderAccess::read_only;
}

ProgramId ProgramFolder::id() const { return ProgramId{std::strtoull(&path_[path_.size() - id_digits], nullptr, 16)}; }

ProgramFolder CacheFolder::program(ProgramId id) const {
  return ProgramFolder(format("{}/{:0{}x}", path_, static_cast<uint64_t>(id), id_digits));
}

std::vector<ProgramFolder> CacheFolder::programs() const {
  std::vector<ProgramFolder> programs;
  for (const std::string& name : list_folder(path_ + "/.")) {
    if (name.size() != id_digits || !is_hexadecimal(name)) continue;
    ProgramFolder program(format("{}/{}", path_, name));
    if (S_ISDIR(status_of(program.path()).st_mode)) programs.push_back(std::move(program));
  }
  return programs;
}

bool CacheFolder::prepare() const {
  if (FolderAccess found = access(); found != FolderAccess::absent) return found == FolderAccess::writable;
  make_folders(path_);
  return access() == FolderAccess::writable;
}

bool CacheFolder::prepare(const ProgramFolder& program) const {
  if (!prepare()) return false;
  mkdir(program.path().c_str(), S_IRWXU);
  return program.is_trusted();
}

// Appending is atomic, so the file counts without a lock. It misses what is removed, which the next eviction corrects.
void CacheFolder::note_growth(uint64_t bytes, uint64_t limit) const {
  File usage(usage_path(), O_WRONLY | O_APPEND | O_CREAT);
  // One more for the folder and the report.
  std::string units((align_up(bytes, usage_unit) / usage_unit) + 1, '\0');
  bool is_counted = usage.write_at(0, units.data(), units.size());
  uint64_t total = usage.status().value_or<struct stat>({}).st_size;
  bool is_new = total == units.size();
  if (is_counted && !is_new && (total * usage_unit) + uncounted_size <= limit) return;
  (void)ftruncate(usage.descriptor(), static_cast<off_t>(evict(limit) / usage_unit) + 1);
}

// Returns the size that is left. Going well below the limit makes this rare.
uint64_t CacheFolder::evict(uint64_t limit) const {
  uint64_t total = 0;
  for (const std::string& path : {path_, relatives_path(), usage_path(), short_run_path()}) {
    total += status_of(path).st_blocks * stat_block_size;
  }
  std::vector<std::pair<ProgramFolder::Usage, ProgramFolder>> all;
  for (ProgramFolder& program : programs()) {
    program.remove_abandoned_drafts();
    all.emplace_back(program.usage(), std::move(program));
    total += all.back().first.bytes;
  }
  std::sort(all.begin(), all.end(),
            [](const auto& a, const auto& b) { return a.first.last_used_nanos < b.first.last_used_nanos; });
  for (const auto& [usage, program] : all) {
    bool is_latest = &program == &all.back().second;
    if (total <= (is_latest ? limit : limit - (limit / 8))) break;
    if (program.remove()) total -= usage.bytes;
  }
  return total;
}

bool CacheFolder::clear() const {
  bool is_clear = remove_file(relatives_path()) && remove_file(usage_path()) && remove_file(short_run_path());
  for (const ProgramFolder& program : programs()) is_clear &= program.remove();
  return is_clear;
}

}  // namespace carafe::store
