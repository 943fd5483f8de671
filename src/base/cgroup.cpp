#include "base/cgroup.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>

#include "base/flags.h"
#include "base/function_ref.h"
#include "base/os.h"

namespace carafe::os {
namespace {

// Empty if there is no such file. The kernel hands out each of these in one piece.
std::string read_text(const std::string& path) {
  int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  char buffer[page_size];
  ssize_t size = read(file, buffer, sizeof buffer);
  close(file);
  return {buffer, static_cast<size_t>(std::max<ssize_t>(size, 0))};
}

// Takes the text up to the separator, and that too.
std::string_view take_until(std::string_view& text, char separator) {
  std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

// Nothing for "max" and -1, which mean that there is no limit.
std::optional<int64_t> number_in(std::string_view text) {
  int64_t number = -1;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number >= 0 ? std::optional(number) : std::nullopt;
}

int64_t sum_of(std::string_view statistics, std::initializer_list<std::string_view> names) {
  int64_t sum = 0;
  while (!statistics.empty()) {
    std::string_view line = take_until(statistics, '\n');
    if (std::find(names.begin(), names.end(), take_until(line, ' ')) != names.end()) sum += number_in(line).value_or(0);
  }
  return sum;
}

// The unified hierarchy has no controller's name.
std::string_view path_of(std::string_view membership, std::string_view controller) {
  while (!membership.empty()) {
    std::string_view line = take_until(membership, '\n');
    take_until(line, ':');
    std::string_view controllers = take_until(line, ':');
    do {
      if (take_until(controllers, ',') == controller) return line;
    } while (!controllers.empty());
  }
  return {};
}

void for_each_level(const std::string& mount, std::string_view path, FunctionRef<void(const std::string&)> visit) {
  for (; path.size() > 1 && path[0] == '/'; path = path.substr(0, path.rfind('/'))) {
    visit(mount + std::string(path) + "/");
  }
  visit(mount + "/");
}

}  // namespace

Cgroup::Cgroup(const std::string& root, std::string_view membership) {
  for_each_level(root, path_of(membership, ""), [&](const std::string& folder) { read_unified(folder); });
  for_each_level(root + "/memory", path_of(membership, "memory"), [&](const std::string& folder) {
    add_memory_limit(folder, number_in(read_text(folder + "memory.limit_in_bytes")), false);
  });
  for_each_level(root + "/cpu", path_of(membership, "cpu"), [&](const std::string& folder) {
    std::optional<int64_t> quota = number_in(read_text(folder + "cpu.cfs_quota_us"));
    if (quota) add_quota(quota, number_in(read_text(folder + "cpu.cfs_period_us")));
  });
}

const Cgroup& Cgroup::own() {
  static const Cgroup cgroup =
      flags.use_container_support ? Cgroup(flags.cgroup_root, read_text("/proc/self/cgroup")) : Cgroup();
  return cgroup;
}

void Cgroup::read_unified(const std::string& folder) {
  add_memory_limit(folder, number_in(read_text(folder + "memory.max")), true);
  std::string text = read_text(folder + "cpu.max");
  std::string_view period = text;
  std::optional<int64_t> quota = number_in(take_until(period, ' '));
  add_quota(quota, number_in(period));
}

void Cgroup::add_memory_limit(const std::string& folder, std::optional<int64_t> limit, bool is_unified) {
  if (!limit || *limit == 0 || static_cast<uint64_t>(*limit) >= physical_memory()) return;
  memory_limits_.push_back({.folder = folder, .limit = *limit, .is_unified = is_unified});
}

void Cgroup::add_quota(std::optional<int64_t> quota, std::optional<int64_t> period) {
  if (!quota || !period || *quota == 0 || *period == 0) return;
  processors_ = std::min(processors_.value_or(INT64_MAX), ((*quota - 1) / *period) + 1);
}

std::optional<int64_t> Cgroup::memory_limit() const {
  std::optional<int64_t> lowest;
  for (const MemoryLimit& level : memory_limits_) lowest = std::min(lowest.value_or(INT64_MAX), level.limit);
  return lowest;
}

std::optional<int64_t> Cgroup::spare_memory() const {
  std::optional<int64_t> lowest;
  for (const auto& [folder, limit, is_unified] : memory_limits_) {
    int64_t used = number_in(read_text(folder + (is_unified ? "memory.current" : "memory.usage_in_bytes"))).value_or(0);
    std::string statistics = read_text(folder + "memory.stat");
    int64_t reclaimable = is_unified ? sum_of(statistics, {"active_file", "inactive_file", "slab_reclaimable"})
                                     : sum_of(statistics, {"total_active_file", "total_inactive_file"});
    lowest = std::min(lowest.value_or(INT64_MAX), limit - std::max<int64_t>(used - reclaimable, 0));
  }
  return lowest;
}

int64_t anonymous_memory() {
  std::string text = read_text("/proc/self/statm");
  std::string_view pages = text;
  take_until(pages, ' ');
  int64_t resident = number_in(take_until(pages, ' ')).value_or(0);
  return (resident - number_in(pages).value_or(0)) * static_cast<int64_t>(page_size);
}

}  // namespace carafe::os
