// Math.sin, cos and tan. The C library's lose up to hundreds of ulps at large arguments, where Java allows one.
//
// An angle is a whole number of steps, for which a table has the sine, and a small rest, for which a short Taylor
// series is enough. The leading terms are kept exactly, as pairs of doubles, so little but the last addition rounds.
// The hard case is an angle very near a multiple of pi/2: its rest is what remains when most of the digits of pi have
// cancelled.

#include <array>
#include <cmath>
#include <numbers>

#include "execution/leaves/functions.h"

namespace carafe::leaves {
namespace {

// Stands for high + low.
struct Pair {
  double high;
  double low;
};

constexpr int quarter_turn = 32;  // In steps.
constexpr int half_turn = 2 * quarter_turn;
constexpr int full_turn = 4 * quarter_turn;

// Their sum is a step, to 160 bits.
constexpr double step_parts[] = {0x1.921fb54442d18p1 / half_turn, 0x1.1a62633145c07p-53 / half_turn,
                                 -0x1.f1976b7ed8fbcp-109 / half_turn};

// From here on, and for infinities and NaN, the C library's long double functions take over.
constexpr double largest_angle = 0x1p24;
// Below this, an angle is its own sine and tangent.
constexpr double smallest_angle = 0x1p-27;

constexpr auto sines = [] {
  std::array<Pair, full_turn> table{};
  for (int steps = 1; steps <= quarter_turn; steps++) {
    const long double angle = steps * std::numbers::pi_v<long double> / half_turn;
    long double series = 1;
    for (int n = 30; n > 0; n -= 2) series = 1 - (series * angle * angle / (n * (n + 1)));
    const long double sine = steps == quarter_turn ? 1 : series * angle;
    const auto high = static_cast<double>(sine);
    const auto low = static_cast<double>(sine - high);
    table[steps] = table[half_turn - steps] = {high, low};
    table[half_turn + steps] = table[full_turn - steps] = {-high, -low};
  }
  return table;
}();

}  // namespace

#pragma clang attribute push([[gnu::target("fma")]], apply_to = function)

namespace {

double fused(double a, double b, double c) { return __builtin_fma(a, b, c); }

class Angle {
 public:
  explicit Angle(double radians) {
    // Adding this rounds to a whole number, which is then in the low bits.
    constexpr double rounder = 0x1.8p52;
    const double shifted = fused(radians, 1 / step_parts[0], rounder);
    const double steps = shifted - rounder;
    steps_ = std::bit_cast<uint64_t>(shifted);
    const double rough = fused(-steps, step_parts[0], radians);  // Exact.
    const double correction = steps * step_parts[1];
    rest_.high = rough - correction;
    rest_.low =
        ((rough - rest_.high) - correction) - fused(steps, step_parts[2], fused(steps, step_parts[1], -correction));
  }

  // Of the angle, turned on by some steps: sin(a + r) = sin a + r cos a + (cos r - 1) sin a + (sin r - r) cos a.
  [[gnu::always_inline]] Pair sine(int turned = 0) const {
    const Pair& sin_a = sines[(steps_ + turned) % full_turn];
    const Pair& cos_a = sines[(steps_ + turned + quarter_turn) % full_turn];
    const double r = rest_.high;
    const double square = r * r;
    const double even = fused(fused(fused(1.0 / 40320, square, -1.0 / 720), square, 1.0 / 24), square, -1.0 / 2);
    const double odd = fused(fused(-1.0 / 5040, square, 1.0 / 120), square, -1.0 / 6);
    const double high = fused(cos_a.high, r, sin_a.high);
    const double rounded_off = fused(cos_a.high, r, sin_a.high - high);
    const double small = fused(cos_a.high, rest_.low, fused(cos_a.low, r, sin_a.low)) + rounded_off;
    return {high, fused(square, fused(sin_a.high, even, cos_a.high * r * odd), small)};
  }

 private:
  uint64_t steps_;
  Pair rest_;
};

double rounded(Pair pair) { return pair.high + pair.low; }

}  // namespace

double math_sin(double x) {
  if (std::fabs(x) < smallest_angle) return x;
  return std::fabs(x) < largest_angle ? rounded(Angle(x).sine()) : static_cast<double>(sinl(x));
}

double math_cos(double x) {
  return std::fabs(x) < largest_angle ? rounded(Angle(x).sine(quarter_turn)) : static_cast<double>(cosl(x));
}

double math_tan(double x) {
  if (std::fabs(x) < smallest_angle) return x;
  if (!(std::fabs(x) < largest_angle)) return static_cast<double>(tanl(x));
  const Angle angle(x);
  const Pair sine = angle.sine();
  const Pair cosine = angle.sine(quarter_turn);
  const double reciprocal = 1 / rounded(cosine);
  const double guess = rounded(sine) * reciprocal;
  const double remainder = fused(-guess, cosine.high, sine.high) + fused(-guess, cosine.low, sine.low);
  return fused(remainder, reciprocal, guess);
}

#pragma clang attribute pop

}  // namespace carafe::leaves
