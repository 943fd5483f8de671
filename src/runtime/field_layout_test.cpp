#include "runtime/field_layout.h"

#include <gmock/gmock.h>

#include <deque>

#include "runtime/loader.h"

namespace carafe {
namespace {

using testing::ElementsAre;

class FieldLayoutTest : public testing::Test {
 protected:
  // One letter a field; a lower-case one is @Contended.
  Class& lay_out(std::string_view letters, Class* super = nullptr) {
    Class& type = classes_.emplace_back();
    type.super = super;
    type.loader = &Loader::bootstrap();
    type.lifetime = &Lifetime::permanent();
    type.fields = type.loader->make_array<Field>(letters.size());
    for (size_t i = 0; i < letters.size(); i++) {
      FieldInfo& info = infos_.emplace_back();
      info.hints = std::islower(letters[i]) != 0 ? hint_contended : 0;
      type.fields[i].info = &info;
      type.fields[i].type = basic_type_of(static_cast<char>(std::toupper(letters[i])));
    }
    lay_out_instance_fields(type, true);
    return type;
  }

  static std::vector<uint32_t> offsets(const Class& type) {
    std::vector<uint32_t> result;
    for (const Field& field : type.fields) result.push_back(field.offset);
    return result;
  }

 private:
  std::deque<Class> classes_;
  std::deque<FieldInfo> infos_;
};

TEST_F(FieldLayoutTest, AnIntegerTakesEightBytesAndAStringSixteen) {
  EXPECT_EQ(lay_out("I").data_size, 8U);
  EXPECT_EQ(lay_out("LBIZ").data_size, 14U);
}

TEST_F(FieldLayoutTest, NarrowFieldsFillTheGapAfterTheHeader) {
  EXPECT_THAT(offsets(lay_out("BJSB")), ElementsAre(5, 8, 6, 4));
}

TEST_F(FieldLayoutTest, ASubclassLeavesItsSuperclassesGapsAlone) {
  EXPECT_THAT(offsets(lay_out("I", &lay_out("J"))), ElementsAre(16));
}

TEST_F(FieldLayoutTest, AdjacentReferencesFormOneRunAcrossClasses) {
  Class& type = lay_out("LL", &lay_out("LI"));
  ASSERT_EQ(type.instance_references.size(), 1U);
  EXPECT_EQ(type.instance_references[0].offset, 8U);
  EXPECT_EQ(type.instance_references[0].count, 3U);
}

TEST_F(FieldLayoutTest, ContendedFieldsHavePaddingOnBothSides) {
  Class& type = lay_out("Iii");
  EXPECT_THAT(offsets(type), ElementsAre(4, 136, 268));
  EXPECT_EQ(type.data_size, 400U);
}

}  // namespace
}  // namespace carafe
