#include "base/cgroup.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "base/bits.h"

namespace carafe::os {
namespace {

class CgroupTest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(root.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(root); }

  void write(const std::string& name, const std::string& text) const {
    std::filesystem::path path = root + "/" + name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text << '\n';
  }
  static std::string mebibytes(size_t count) { return std::to_string(count * mib); }

  std::string root = testing::TempDir() + "cgroupXXXXXX";
};

TEST_F(CgroupTest, WithoutFilesOrValuesThereIsNoLimit) {
  write("memory.max", "max");
  write("cpu.max", "max 100000");
  write("memory/memory.limit_in_bytes", "9223372036854771712");
  write("cpu/cpu.cfs_quota_us", "-1");
  Cgroup cgroup(root, "0::/absent\n");
  EXPECT_FALSE(cgroup.memory_limit());
  EXPECT_FALSE(cgroup.spare_memory());
  EXPECT_FALSE(cgroup.processors());
}

TEST_F(CgroupTest, TheTightestAncestorCountsAndThePageCacheDoesNot) {
  write("pod/memory.max", mebibytes(200));
  write("pod/memory.current", mebibytes(195));
  write("pod/memory.stat", "anon 1\nfile 9\ninactive_file " + mebibytes(30) + "\nactive_file " + mebibytes(10));
  write("pod/app/memory.max", mebibytes(100));
  write("pod/app/memory.current", mebibytes(20));
  write("pod/cpu.max", "150000 100000");
  Cgroup cgroup(root, "0::/pod/app\n");
  EXPECT_EQ(cgroup.memory_limit(), 100 * mib);
  EXPECT_EQ(cgroup.spare_memory(), 45 * mib);
  EXPECT_EQ(cgroup.processors(), 2);
}

TEST_F(CgroupTest, AContainerOfVersionOneSeesItsGroupAsTheRoot) {
  write("memory/memory.limit_in_bytes", mebibytes(100));
  write("memory/memory.usage_in_bytes", mebibytes(90));
  write("memory/memory.stat", "inactive_file 7\ntotal_inactive_file " + mebibytes(50));
  write("cpu/docker/cpu.cfs_quota_us", "300000");
  write("cpu/docker/cpu.cfs_period_us", "100000");
  Cgroup cgroup(root, "4:memory:/docker/1f\n3:cpuacct,cpu:/docker/1f\n");
  EXPECT_EQ(cgroup.spare_memory(), 60 * mib);
  EXPECT_EQ(cgroup.processors(), 3);
}

}  // namespace
}  // namespace carafe::os
