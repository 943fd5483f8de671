#include <gtest/gtest.h>

#include "runtime/native_linking.h"

namespace carafe {
namespace {

TEST(NativeNames, JoinPackagesClassAndMethod) { EXPECT_EQ(short_native_name("p/q/r/A", "f"), "Java_p_q_r_A_f"); }

TEST(NativeNames, EscapeWhatCCannotSpell) {
  EXPECT_EQ(short_native_name("my_pkg/Outer$Inner", "do_it"), "Java_my_1pkg_Outer_00024Inner_do_1it");
  EXPECT_EQ(short_native_name("A", "gr\xc3\xb6\xe2\x82\xac"), "Java_A_gr_000f6_020ac");
  EXPECT_EQ(short_native_name("A", "\xed\xa0\xbd\xed\xb8\x80"), "Java_A__0d83d_0de00");
}

TEST(NativeNames, LongOnesListTheParameters) {
  EXPECT_EQ(long_native_name("A", "f", "(ILjava/lang/String;[[D)Ljava/lang/Object;"),
            "Java_A_f__ILjava_lang_String_2_3_3D");
  EXPECT_EQ(long_native_name("A", "f", "()V"), "Java_A_f__");
}

TEST(NativeNames, ADigitThatWouldReadAsAnEscapeGivesNone) {
  EXPECT_EQ(short_native_name("p/1x", "f"), "");
  EXPECT_EQ(short_native_name("A", "0f"), "");
  EXPECT_EQ(long_native_name("A", "f", "(Lp/2x;)V"), "");
  EXPECT_EQ(short_native_name("p/4x", "f1"), "Java_p_4x_f1");
}

}  // namespace
}  // namespace carafe
