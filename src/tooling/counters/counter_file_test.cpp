#include "tooling/counters/counter_file.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <pwd.h>
#include <sys/file.h>
#include <unistd.h>

#include <filesystem>

namespace carafe::counters {
namespace {

namespace fs = std::filesystem;

class CounterFile : public testing::Test {
 protected:
  CounterFile() { fs::create_directories(root / "elsewhere"); }
  ~CounterFile() override { fs::remove_all(root); }

  bool create() { return close(create_counter_file(std::string_view("counters"), root)) == 0; }
  bool can_open() { return close(open_counter_file(getpid(), root)) == 0; }
  static int touch(const fs::path& path) { return open(path.c_str(), O_CREAT | O_RDWR, S_IRUSR | S_IWUSR); }

  const fs::path root = fs::path(testing::TempDir()) / ("counter_file_test" + std::to_string(getpid()));
  const passwd* const user = getpwuid(geteuid());
  const fs::path folder = root / ("hsperfdata_" + (user ? user->pw_name : std::to_string(geteuid())));
  const fs::path own = folder / std::to_string(getpid());
};

TEST_F(CounterFile, IsItsOwnersAlone) {
  ASSERT_TRUE(create());
  EXPECT_EQ(fs::status(own).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_TRUE(can_open());
}

TEST_F(CounterFile, RefusesALinkedFolder) {
  fs::create_directory_symlink(root / "elsewhere", folder);
  EXPECT_FALSE(create());
  EXPECT_TRUE(fs::is_empty(root / "elsewhere"));
}

TEST_F(CounterFile, RefusesAFolderThatOthersCanWrite) {
  ASSERT_TRUE(create());
  fs::permissions(folder, fs::perms::others_write, fs::perm_options::add);
  EXPECT_FALSE(can_open());
  EXPECT_FALSE(create());
}

TEST_F(CounterFile, NeverWritesThroughALink) {
  ASSERT_TRUE(create());
  const fs::path victim = root / "elsewhere/victim";
  close(touch(victim));
  for (bool is_symbolic : {true, false}) {
    fs::remove(own);
    is_symbolic ? fs::create_symlink(victim, own) : fs::create_hard_link(victim, own);
    EXPECT_FALSE(can_open());
    EXPECT_TRUE(create());
    EXPECT_EQ(fs::file_size(victim), 0);
  }
}

// No process has an id that high.
TEST_F(CounterFile, RemovesOnlyWhatDeadProcessesLeft) {
  ASSERT_TRUE(create());
  const std::string living = std::to_string(getppid());
  for (const std::string& name : {std::string("2000000000"), std::string("notes"), living}) close(touch(folder / name));
  const int locked = touch(folder / "2000000001");
  ASSERT_EQ(flock(locked, LOCK_EX), 0);
  ASSERT_TRUE(create());
  close(locked);
  EXPECT_FALSE(fs::exists(folder / "2000000000"));
  EXPECT_TRUE(fs::exists(folder / "2000000001") && fs::exists(folder / "notes") && fs::exists(folder / living));
}

}  // namespace
}  // namespace carafe::counters
