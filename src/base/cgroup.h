// The limits of the process's control group and of its ancestors, in either version of the interface.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace carafe::os {

class Cgroup {
 public:
  // `root` is where the hierarchies are mounted, and `membership` is the text of /proc/self/cgroup. A container may see
  // only the end of its path, as the root itself.
  Cgroup(const std::string& root, std::string_view membership);
  // Has no limits under -XX:-UseContainerSupport.
  static const Cgroup& own();

  std::optional<int64_t> memory_limit() const;
  // What all the processes may still use between them. The page cache counts as free, since the kernel reclaims it.
  std::optional<int64_t> spare_memory() const;
  // The CPU quota, rounded up.
  std::optional<int64_t> processors() const { return processors_; }

 private:
  struct MemoryLimit {
    std::string folder;
    int64_t limit;
    bool is_unified;
  };

  Cgroup() = default;
  void read_unified(const std::string& folder);
  void add_memory_limit(const std::string& folder, std::optional<int64_t> limit, bool is_unified);
  void add_quota(std::optional<int64_t> quota, std::optional<int64_t> period);

  std::vector<MemoryLimit> memory_limits_;
  std::optional<int64_t> processors_;
};

// The memory of this process that the kernel cannot drop.
int64_t anonymous_memory();

}  // namespace carafe::os
