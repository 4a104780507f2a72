// The functions of <cmath> whose rounding no standard fixes, with the same bits on every processor. They have C's
// special cases. All but erf and erfc are rounded once from a wide result, and so are nearly always the nearest double.
#pragma once

#include "series.hpp"

// Each is static, for the reason in wide.hpp; and not inlined, since it is long.
#define MC_PORTABLE_FUNCTION [[maybe_unused]] static MC_OUTLINE double

namespace mc::detail::portable {

static MC_INLINE bool is_finite(double x) { return std::fabs(x) < infinity; }
static MC_INLINE bool is_nan(double x) { return !(std::fabs(x) <= infinity); }
/// Below this size, an odd function that starts as x differs from that by less than rounding.
inline constexpr double tiny = 0x1p-27;

/// e^x for any wide x.
static MC_INLINE double exp_of_wide(const Wide& x) {
  if (!(std::fabs(x.high) < 746)) return x.high < 0 ? 0 : x.high * infinity;
  const WideExponential found = wide_exp(x);
  return scaled(found.fraction().high, found.power);
}

/// e^x - 1, for |x| up to 100.
static MC_INLINE Wide wide_expm1(double x) {
  const WideExponential found = wide_exp({x});
  return found.power == 0 ? found.excess : scaled(found.fraction(), found.power) - Wide{1};
}

/// factor * log(x), for any x.
static MC_INLINE double scaled_log(const Wide& x, const Wide& factor) {
  if (x.high > 0 && is_finite(x.high)) return (wide_log(x) * factor).high;
  if (x.high == 0) return -infinity;
  return x.high > 0 ? infinity : not_a_number;
}

MC_PORTABLE_FUNCTION exp(double x) { return exp_of_wide({x}); }

MC_PORTABLE_FUNCTION exp2(double x) { return exp_of_wide(std::fabs(x) < 2000 ? wide_log_of_two() * Wide{x} : Wide{x}); }

MC_PORTABLE_FUNCTION expm1(double x) {
  if (std::fabs(x) < 0x1p-54) return x;
  return std::fabs(x) < 100 ? wide_expm1(x).high : exp(x) - 1;
}

MC_PORTABLE_FUNCTION log(double x) { return scaled_log({x}, {1}); }
MC_PORTABLE_FUNCTION log2(double x) { return scaled_log({x}, {0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56}); }
MC_PORTABLE_FUNCTION log10(double x) { return scaled_log({x}, {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57}); }
MC_PORTABLE_FUNCTION log1p(double x) { return std::fabs(x) < 0x1p-54 ? x : scaled_log(wide_sum(1, x), {1}); }

MC_PORTABLE_FUNCTION pow(double x, double y) {
  if (y == 2) return x * x;
  if (y == 0 || x == 1) return 1;
  if (is_nan(x) || is_nan(y)) return not_a_number;
  const bool whole = y == std::floor(y), odd = whole && y / 2 != std::floor(y / 2);
  if (x < 0 && is_finite(x) && !whole) return not_a_number;
  const double size = std::fabs(x), sign = odd ? std::copysign(1.0, x) : 1;
  if (size == 1) return sign;
  // Past 2^64 a power of any other double overflows or fades to 0.
  if (size == 0 || !is_finite(size) || std::fabs(y) > 0x1p64) return sign * ((size > 1) == (y > 0) ? infinity : 0);
  return sign * exp_of_wide(wide_log({size}) * Wide{y});
}

MC_PORTABLE_FUNCTION hypot(double x, double y) {
  const double larger = mc::max(std::fabs(x), std::fabs(y));
  if (std::fabs(x) == infinity || std::fabs(y) == infinity) return infinity;
  if (is_nan(x) || is_nan(y)) return not_a_number;
  if (larger == 0) return 0;
  const int power = exponent_of(larger);
  const double a = scaled(x, -power), b = scaled(y, -power);
  return scaled(wide_root(wide_product(a, a) + wide_product(b, b)).high, power);
}

MC_PORTABLE_FUNCTION sin(double x) {
  if (std::fabs(x) < tiny) return x;
  return is_finite(x) ? std::copysign(1.0, x) * wide_sincos(std::fabs(x)).sin.high : not_a_number;
}

MC_PORTABLE_FUNCTION cos(double x) { return is_finite(x) ? wide_sincos(std::fabs(x)).cos.high : not_a_number; }

MC_PORTABLE_FUNCTION tan(double x) {
  if (std::fabs(x) < tiny) return x;
  if (!is_finite(x)) return not_a_number;
  const SinCos<Wide> both = wide_sincos(std::fabs(x));
  return std::copysign(1.0, x) * (both.sin / both.cos).high;
}

/// The angle of a point above the axis, given the size of its x and whether that is negative.
static MC_INLINE double upper_angle(const Wide& y, const Wide& x, bool leftward) {
  const Wide angle = wide_angle(y, x);
  return leftward ? (scaled(wide_half_pi(), 1) - angle).high : angle.high;
}

MC_PORTABLE_FUNCTION atan2(double y, double x) {
  if (is_nan(x) || is_nan(y)) return not_a_number;
  double up = std::fabs(y), along = std::fabs(x);
  if (!is_finite(up) || !is_finite(along)) {
    up = is_finite(up) ? 0 : 1;
    along = is_finite(along) ? 0 : 1;
  }
  if (up == 0) along = 1;
  const bool leftward = std::copysign(1.0, x) < 0;
  if (!leftward && up / along < 0x1p-500) return std::copysign(up / along, y);
  const int power = exponent_of(mc::max(up, along));
  return std::copysign(upper_angle({scaled(up, -power)}, {scaled(along, -power)}, leftward), y);
}

MC_PORTABLE_FUNCTION atan(double x) { return atan2(x, 1); }

/// sqrt(1 - x^2), without cancellation.
static MC_INLINE Wide other_side(double x) { return wide_root(wide_sum(1, -x) * wide_sum(1, x)); }

MC_PORTABLE_FUNCTION asin(double x) {
  if (std::fabs(x) < tiny) return x;
  return std::fabs(x) <= 1 ? std::copysign(upper_angle({std::fabs(x)}, other_side(x), false), x) : not_a_number;
}

MC_PORTABLE_FUNCTION acos(double x) {
  return std::fabs(x) <= 1 ? upper_angle(other_side(x), {std::fabs(x)}, x < 0) : not_a_number;
}

/// cosh(x) for |x| from 40, where e^-|x| is lost in rounding. It is the size of sinh(x) too.
static MC_INLINE double half_exp(double x) {
  return exp_of_wide(is_finite(x) ? Wide{std::fabs(x)} - wide_log_of_two() : Wide{std::fabs(x)});
}

/// With d = e^|x| - 1, it is (d + d / (d + 1)) / 2.
MC_PORTABLE_FUNCTION sinh(double x) {
  if (std::fabs(x) < tiny) return x;
  if (!(std::fabs(x) < 40)) return std::copysign(half_exp(x), x);
  const Wide d = wide_expm1(std::fabs(x));
  return std::copysign((d + d / (d + Wide{1})).high / 2, x);
}

MC_PORTABLE_FUNCTION cosh(double x) {
  if (!(std::fabs(x) < 40)) return half_exp(x);
  const Wide rising = wide_expm1(std::fabs(x)) + Wide{1};
  return (rising + Wide{1} / rising).high / 2;
}

/// With d = e^(2 |x|) - 1, it is d / (d + 2).
MC_PORTABLE_FUNCTION tanh(double x) {
  if (std::fabs(x) < tiny || is_nan(x)) return x;
  const Wide d = wide_expm1(2 * mc::min(std::fabs(x), 40.0));
  return std::copysign((d / (d + Wide{2})).high, x);
}

/// erf(x) for |x| up to 1/2, by Taylor's series.
static MC_INLINE double central_erf(double x) {
  const double z = x * x;
  const double rest = polynomial(z, -1. / 3, 1. / 10, -1. / 42, 1. / 216, -1. / 1320, 1. / 9360, -1. / 75600,
                                 1. / 685440, -1. / 6894720, 1. / 76204800, -1. / 918086400, 1. / 11975040000);
  return x + x * (0.12837916709551258 + 1.1283791670955126 * z * rest);  // 2 / sqrt(pi) less 1, and itself
}

/// erfc(x) for x from 1/2. As Shepherd and Laframboise (1981) found, (1 + 2x) e^(x^2) erfc(x) is nearly level in
/// t = (x - 4) / (x + 4). The polynomial is a Chebyshev fit of that up to x = 27.3, where erfc fades to 0.
static MC_INLINE double outer_erfc(double x) {
  if (!(x < 27.3)) return is_nan(x) ? x : 0;
  const double t = (x - 4) / (x + 4);
  const double rest = polynomial(
      t, -0.13962111684056253, 0.015379652102619166, 0.06809705425469513, -0.1010390660362627, 0.09373283499827136,
      -0.06633036581338696, 0.03716751553853768, -0.01619773404100221, 0.005031969971599235, -0.0007577734292305736,
      -0.00019925668628231047, 0.0001506224113199895, -2.4399097113238747e-05, -1.1224509485290038e-05,
      5.708937230004636e-06, 2.992011484165939e-07, -8.230236181628612e-07, 6.734000863671706e-08,
      1.0608598334165835e-07, -1.2342331626174369e-08, -1.0627619637427508e-08);
  const WideExponential bell = wide_exp(-wide_product(x, x));
  return scaled((wide_sum(1.2329951186255526, t * rest) * bell.fraction() / wide_sum(1, 2 * x)).high, bell.power);
}

MC_PORTABLE_FUNCTION erf(double x) {
  return std::fabs(x) < 0.5 ? central_erf(x) : std::copysign(1 - outer_erfc(std::fabs(x)), x);
}

MC_PORTABLE_FUNCTION erfc(double x) {
  if (std::fabs(x) < 0.5) return 1 - central_erf(x);
  return x > 0 ? outer_erfc(x) : 2 - outer_erfc(-x);
}

}  // namespace mc::detail::portable

#undef MC_PORTABLE_FUNCTION
