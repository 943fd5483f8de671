#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "execution/leaves/functions.h"

namespace carafe::leaves {
namespace {

double ulps_off(double actual, long double exact) {
  return static_cast<double>(std::fabs(actual - exact) / std::ldexp(1.0L, std::ilogb(exact) - 52));
}

// Java asks for one ulp, and that a function never moves against its slope.
void check_around(double x) {
  for (int i = 0; i < 3; i++) {
    const double next = std::nextafter(x, INFINITY);
    const long double sine = sinl(x);
    const long double cosine = cosl(x);
    ASSERT_LT(ulps_off(math_sin(x), sine), 0.52) << std::hexfloat << x;
    ASSERT_LT(ulps_off(math_cos(x), cosine), 0.52) << std::hexfloat << x;
    ASSERT_LT(ulps_off(math_tan(x), sine / cosine), 0.52) << std::hexfloat << x;
    ASSERT_GE((math_sin(next) - math_sin(x)) * (sinl(next) - sine), 0) << std::hexfloat << x;
    ASSERT_GE((math_cos(next) - math_cos(x)) * (cosl(next) - cosine), 0) << std::hexfloat << x;
    x = next;
  }
}

class Trigonometry : public testing::Test {
  void SetUp() override {
    if (!has_cpu_feature(CpuFeature::avx2)) GTEST_SKIP() << "these leaves need FMA";
  }
};

TEST_F(Trigonometry, IsAccurateAtEveryMagnitude) {
  for (double x = 1e-10; x < 1e9 && !HasFailure(); x *= 1.001) {
    check_around(x);
    check_around(-x);
  }
}

// The table's own angles, and those between them, at which the entry changes.
TEST_F(Trigonometry, IsAccurateAroundHalfSteps) {
  for (int i = 1; i < 5000 && !HasFailure(); i++) check_around(std::nextafter(i * std::numbers::pi / 128, 0));
}

TEST_F(Trigonometry, IsAccurateNearMultiplesOfAQuarterTurn) {
  for (int i = 1; i < 11'000'000 && !HasFailure(); i += 1 + (i / 2000)) {
    check_around(std::nextafter(static_cast<double>(i * std::numbers::pi_v<long double> / 2), 0));
  }
}

}  // namespace
}  // namespace carafe::leaves
