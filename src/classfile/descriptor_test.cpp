#include "classfile/descriptor.h"

#include <gtest/gtest.h>

namespace carafe {
namespace {

TEST(Descriptor, CountsSlotsAndFindsTheResultPastAParenthesisInAName) {
  EXPECT_EQ(parameter_slots("(J[DLa)b;I)V"), 5);
  EXPECT_EQ(result_of("(La)b;)[I"), "[I");
}

TEST(Descriptor, SpellsTypesAsSourceDoes) {
  EXPECT_EQ(source_type_name("[[Ljava/lang/String;"), "java.lang.String[][]");
  EXPECT_EQ(source_method_name("a.B", "run", "(J[Z)V"), "void a.B.run(long, boolean[])");
  EXPECT_EQ(slashed(dotted("a/b/C")), "a/b/C");
}

}  // namespace
}  // namespace carafe
