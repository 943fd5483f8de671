#include "execution/jit/directives.h"

#include <gtest/gtest.h>

namespace carafe::jit {
namespace {

bool names_index_of(std::string_view pattern) {
  return MethodPattern(pattern).matches("java/lang/String", "indexOf", "(I)I");
}

TEST(MethodPattern, TakesEachOfHotSpotsForms) {
  for (const char* pattern :
       {"java/lang/String.indexOf", "java.lang.String::indexOf", "java/lang/String indexOf", "java/lang/String,indexOf",
        "java/lang/String", "*.*", "*String::index*", "java/*.*dex*", ".indexOf", "::indexOf",
        "java/lang/String.indexOf(I)I", "java/lang/String.indexOf (I)"}) {
    EXPECT_TRUE(names_index_of(pattern)) << pattern;
  }
}

TEST(MethodPattern, MatchesNothingElse) {
  for (const char* pattern :
       {"String.indexOf", "java/lang/String.index", "*Builder::*", "java/lang/String.indexOf(J)I"}) {
    EXPECT_FALSE(names_index_of(pattern)) << pattern;
  }
}

}  // namespace
}  // namespace carafe::jit
