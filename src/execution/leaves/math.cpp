// Math.exp, log and pow, from the C library. They round correctly more often than StrictMath's.

#include <cmath>

#include "execution/leaves/functions.h"

namespace carafe::leaves {

double math_exp(double x) { return std::exp(x); }
double math_log(double x) { return std::log(x); }

double math_pow(double base, double exponent) {
  if (exponent == 2) return base * base;
  if (exponent == 0.5 && base > 0) return std::sqrt(base);
  // C gives 1 here.
  if (std::fabs(base) == 1 && !std::isfinite(exponent)) return NAN;
  // And NaN here, if the base is a signalling NaN.
  if (exponent == 0) return 1;
  return std::pow(base, exponent);
}

}  // namespace carafe::leaves
