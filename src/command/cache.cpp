#include "command/cache.h"

#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "base/durations.h"
#include "command/commands.h"
#include "warm/store/merge.h"
#include "warm/store/report.h"

namespace carafe::command {
namespace {

struct Program {
  store::ProgramFolder folder;
  store::ProgramFolder::Usage usage;
  store::Report report;
};

// The most recently used first.
std::vector<Program> programs_of(const store::CacheFolder& cache) {
  std::vector<Program> programs;
  for (const store::ProgramFolder& folder : cache.programs()) {
    store::Report unfinished{.program = "(no run has ended)"};
    programs.push_back({.folder = folder,
                        .usage = folder.usage(),
                        .report = store::read_report(folder.report_path()).value_or(unfinished)});
  }
  std::sort(programs.begin(), programs.end(),
            [](const Program& a, const Program& b) { return a.usage.last_used_nanos > b.usage.last_used_nanos; });
  return programs;
}

std::string describe_time(int64_t epoch_nanos) {
  std::time_t seconds = epoch_nanos / nanos_per_second;
  char text[32];
  return {text, std::strftime(text, sizeof text, "%F %T", std::localtime(&seconds))};
}

std::string describe_size(uint64_t bytes) {
  return bytes < mib ? format("{} KB", bytes / kib) : format("{:.1f} MB", static_cast<double>(bytes) / mib);
}

}  // namespace

store::CacheFolder open_cache(const std::string& folder) {
  store::CacheFolder cache(folder.empty() ? store::default_cache_path() : folder);
  if (cache.path().empty()) fail("There is no cache, as HOME is no folder of this user's. Set XDG_CACHE_HOME");
  if (fs::exists(cache.path()) && !fs::is_directory(cache.path())) fail("{} is not a folder", cache.path());
  if (cache.access() == store::FolderAccess::untrusted) {
    fail(
        "{} is not used, since another user can write it. It must belong to this user or root, and be writable by "
        "its owner alone (chmod -R go-w)",
        cache.path());
  }
  return cache;
}

void list_cache(const std::string& folder) {
  store::CacheFolder cache = open_cache(folder);
  std::vector<Program> programs = programs_of(cache);
  uint64_t total = 0;
  if (!programs.empty()) print("{:<19}  {:>9}  {:<12}  {}\n", "LAST USED", "SIZE", "FOLDER", "PROGRAM");
  for (const Program& program : programs) {
    print("{}  {:>9}  {}  {}\n", describe_time(program.usage.last_used_nanos), describe_size(program.usage.bytes),
          fs::path(program.folder.path()).filename().string(), program.report.program);
    total += program.usage.bytes;
  }
  print("{} program{}, {} in {}\n", programs.size(), programs.size() == 1 ? "" : "s", describe_size(total),
        cache.path());
}

void clear_cache(const std::string& folder) {
  store::CacheFolder cache = open_cache(folder);
  if (cache.access() == store::FolderAccess::read_only) fail("{} is read-only", cache.path());
  if (!cache.clear()) fail("Could not remove everything from {}", cache.path());
  print("Cleared {}\n", cache.path());
}

void explain_cache(const std::string& folder, const std::string& program) {
  store::CacheFolder cache = open_cache(folder);
  if (cache.access() == store::FolderAccess::read_only)
    print("{} is read-only, so runs leave no report.\n", cache.path());
  std::optional<store::Report> latest;
  auto consider = [&](const std::string& path) {
    std::optional<store::Report> report = store::read_report(path);
    if (!report || report->program.find(program) == std::string::npos) return;
    if (!latest || report->epoch_nanos > latest->epoch_nanos) latest = report;
  };
  for (const store::ProgramFolder& candidate : cache.programs()) consider(candidate.report_path());
  consider(cache.short_run_path());
  if (latest) {
    print("{}, at {}\n\n{}", latest->program, describe_time(latest->epoch_nanos), latest->lines);
    return;
  }
  if (!program.empty()) fail("No program in {} has '{}' in its name", cache.path(), program);
  print("No program has run with {} yet.\n", cache.path());
}

void export_cache(const std::string& folder, const fs::path& file) {
  store::CacheFolder cache = open_cache(folder);
  std::vector<std::string> packs;
  for (const store::ProgramFolder& program : cache.programs()) {
    std::ranges::copy(program.packs(), std::back_inserter(packs));
  }
  if (packs.empty()) fail("{} has no records", cache.path());
  std::ranges::sort(packs, {}, [](const std::string& path) { return fs::path(path).filename(); });
  if (!store::merge_packs(packs, format("{}.{}.draft", file.string(), getpid()), file, {})) {
    fail("Cannot write {}", file.string());
  }
  fs::permissions(file, fs::perms::group_read | fs::perms::others_read, fs::perm_options::add);
}

}  // namespace carafe::command
