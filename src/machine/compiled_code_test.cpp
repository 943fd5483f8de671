#include "machine/compiled_code.h"

#include <gmock/gmock.h>

namespace carafe {
namespace {

using enum ValueSource::Kind;
using testing::ElementsAreArray;

TEST(SiteTable, GivesBackScopesAndValues) {
  const ValueSource values[] = {{dead, 0},      {register_, 31},       {stack, -1},           {stack, 300},
                                {constant, -1}, {constant, INT64_MIN}, {constant, INT64_MAX}, {object, 70000}};
  SiteTableWriter writer;
  const uint32_t outer = writer.add_scope({.method = 0, .bci = 65535, .lock_count = 2}, {});
  const uint32_t inner = writer.add_scope({.caller = outer, .method = 200, .local_count = 5, .stack_depth = 3}, values);

  const SiteTable table = writer.table();
  EXPECT_EQ(table.scope(inner).caller, outer);
  EXPECT_EQ(table.scope(inner).method, 200U);
  EXPECT_EQ(table.scope(outer).caller, no_scope);
  EXPECT_EQ(table.scope(outer).bci, 65535U);
  EXPECT_EQ(table.scope(outer).lock_count, 2U);
  std::vector<ValueSource> read;
  table.for_each_value(inner, [&](ValueSource value) { read.push_back(value); });
  EXPECT_THAT(read, ElementsAreArray(values));
}

TEST(SiteTable, SharesOnlyEqualScopes) {
  SiteTableWriter writer;
  const Scope scope{.bci = 7, .local_count = 1};
  const uint32_t first = writer.add_scope(scope, {{{stack, -1}}});
  EXPECT_EQ(writer.add_scope(scope, {{{stack, -1}}}, first), first);
  EXPECT_NE(writer.add_scope(scope, {{{stack, -2}}}, first), first);
}

TEST(SiteTable, GivesBackEachKindOfSite) {
  const int32_t roots[] = {-1, -200, 2};
  SiteTableWriter writer;
  writer.add_site(5, {.kind = SiteKind::call, .resumes_after = true, .result = BasicType::double_, .landing_pad = 999},
                  roots);
  writer.add_site(10, {.kind = SiteKind::slow_path, .scope = 1234, .register_roots = 0x2001}, {});
  writer.add_site(11, {.kind = SiteKind::fault, .reason = 255}, {});

  const SiteTable table = writer.table();
  const Site call = table.site(*table.find(5));
  EXPECT_TRUE(call.kind == SiteKind::call && call.resumes_after && call.result == BasicType::double_);
  EXPECT_EQ(call.landing_pad, 999U);
  std::vector<int32_t> read;
  table.for_each_stack_root(*table.find(5), [&](int32_t slot) { read.push_back(slot); });
  EXPECT_THAT(read, ElementsAreArray(roots));
  const Site slow_path = table.site(*table.find(10));
  EXPECT_TRUE(slow_path.kind == SiteKind::slow_path && !slow_path.resumes_after);
  EXPECT_EQ(slow_path.scope, 1234U);
  EXPECT_EQ(slow_path.register_roots, 0x2001U);
  EXPECT_EQ(table.site(*table.find(11)).reason, 255);
}

TEST(SiteTable, FindsJustTheOffsetsOfSites) {
  SiteTableWriter writer;
  for (uint32_t count = 0; count < 20; count++) {
    for (uint32_t offset = 0; offset < 70; offset++) {
      EXPECT_EQ(writer.table().find(offset) != nullptr, offset % 3 == 2 && offset / 3 < count)
          << count << " " << offset;
    }
    writer.add_site((3 * count) + 2, {.kind = SiteKind::trap}, {});
  }
}

}  // namespace
}  // namespace carafe
