#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include "warm/store/keys.h"
#include "warm/store/mapped_pack.h"
#include "warm/store/merge.h"

namespace carafe::store {
namespace {

struct Item {
  int key;
  std::string text;
  uint32_t age = 0;  // In seconds.
};

class Packs : public testing::Test {
 protected:
  void SetUp() override { ASSERT_TRUE(cache_.prepare(program_)); }
  void TearDown() override { EXPECT_TRUE(cache_.clear() && rmdir(cache_.path().c_str()) == 0); }

  void write(const std::vector<Item>& items, const std::vector<int>& used = {}) {
    PackWriter writer(program_.new_draft_path(), {1, 2});
    for (const Item& item : items) {
      Bytes bytes = bytes_of<char>(item.text);
      Record record = Record::of(Kind::code, combine(item.key), bytes);
      record.last_used -= item.age;
      writer.add(record, bytes);
    }
    std::vector<uint32_t> tags;
    tags.reserve(used.size());
    for (int key : used) tags.push_back(Record::tag_of(Record::hash_of(Kind::code, combine(key))));
    ASSERT_TRUE(writer.finish(tags, seconds_now(), program_.new_pack_path()));
  }

  MappedPack& latest() {
    File file(program_.packs().back(), O_RDONLY);
    return *MappedPack::map(file, read_pack_header(file, file.status().value()).value());
  }

  static std::string_view text_of(MappedPack& pack, int key) {
    std::optional<Bytes> bytes = pack.find(Kind::code, combine(key));
    return bytes ? std::string_view(reinterpret_cast<const char*>(bytes->data()), bytes->size()) : "none";
  }

  CacheFolder cache_{testing::TempDir() + "carafe-packs-" + std::to_string(getpid())};
  ProgramFolder program_ = cache_.program(ProgramId{7});
};

TEST_F(Packs, FindTheLastPutAligned) {
  std::vector<Item> items;
  items.reserve(3001);
  for (int i = 0; i < 3000; i++) items.push_back({.key = i, .text = std::string(i, 'a')});
  items.push_back({.key = 5, .text = "later"});
  write(items);
  MappedPack& pack = latest();
  std::string_view early = text_of(pack, 5);
  for (int i = 6; i < 3000; i++) {
    ASSERT_EQ(text_of(pack, i), std::string(i, 'a'));
    ASSERT_EQ(reinterpret_cast<uintptr_t>(text_of(pack, i).data()) % 8, 0U);
  }
  EXPECT_EQ(early, "later");
  EXPECT_EQ(text_of(pack, 0), "");
  EXPECT_EQ(text_of(pack, 3000), "none");
  EXPECT_FALSE(pack.find(Kind::profile, combine(5)));
}

TEST_F(Packs, LoseOnlyTheDamagedRecord) {
  write({{.key = 1, .text = "first"}, {.key = 2, .text = "second"}});
  ASSERT_TRUE(File(program_.packs()[0], O_WRONLY).write_at(sizeof(PackHeader) + sizeof(Record), "F", 1));
  EXPECT_EQ(text_of(latest(), 1), "none");
  EXPECT_EQ(text_of(latest(), 2), "second");
}

TEST_F(Packs, MergeInTheOrderOfUseAndDropWhatIsUnused) {
  write({{.key = 1, .text = "one", .age = 900},
         {.key = 2, .text = "two", .age = 900},
         {.key = 3, .text = "three", .age = 900},
         {.key = 4, .text = "four"}});
  write({{.key = 4, .text = "newer"}}, {3, 1});
  write({{.key = 5, .text = "five"}});
  ASSERT_TRUE(merge_latest_packs(program_, 2, {}));
  ASSERT_TRUE(merge_latest_packs(program_, 2, {.idle_seconds = 500}));
  ASSERT_EQ(program_.packs().size(), 1U);
  MappedPack& pack = latest();
  EXPECT_EQ(text_of(pack, 2), "none");
  EXPECT_EQ(text_of(pack, 4), "newer");
  EXPECT_EQ(text_of(pack, 5), "five");
  EXPECT_EQ(text_of(pack, 1), "one");
  EXPECT_EQ(text_of(pack, 3).data() + 8 + sizeof(Record), text_of(pack, 1).data());
}

TEST_F(Packs, MergeWithinASize) {
  write({{.key = 1, .text = std::string(1000, 'a'), .age = 900}});
  write({{.key = 2, .text = std::string(1000, 'b')}});
  ASSERT_TRUE(merge_latest_packs(program_, 2, {.size = 1500}));
  EXPECT_EQ(text_of(latest(), 1), "none");
  EXPECT_EQ(text_of(latest(), 2).size(), 1000U);
}

TEST(Merging, LeavesALargePackAlone) {
  auto count = [](std::vector<uint64_t> sizes, uint64_t affordable) { return count_worth_merging(sizes, affordable); };
  EXPECT_EQ(count({1, 1, 1}, 5000), 0U);
  EXPECT_EQ(count({1000, 10, 10, 10, 10}, 5000), 4U);
  EXPECT_EQ(count({1000, 400, 50, 50, 50}, 5000), 5U);
  EXPECT_EQ(count({1000, 400, 50, 50, 50}, 200), 3U);
}

TEST(ProgramNames, HoldNoPathVersionOrArgument) {
  ProgramName name = name_program("a.Main secret", "/x/classes:/x/lib-1.2.jar");
  EXPECT_EQ(name.label, "a.Main");
  EXPECT_EQ(name.digest, name_program("a.Main", "/y/out:lib-1.30.jar").digest);
  EXPECT_NE(name.digest, name_program("a.Main", "/x/classes:/x/other-1.2.jar").digest);
  EXPECT_EQ(name_program("/a b/app-1.jar secret", "/a b/app-1.jar").label, "app-1.jar");
  EXPECT_EQ(name_program("app-1.jar", "app-1.jar").digest, name_program("/c/app-2.jar x", "/c/app-2.jar").digest);
}

}  // namespace
}  // namespace carafe::store
