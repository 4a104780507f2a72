// The quantiles of special_functions.hpp: a guess in closed form, and then corrections from the tail at that point.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "math/arithmetic.hpp"
#include "math/portable.hpp"
#include "special_functions.hpp"

namespace mc::detail {
namespace {

/// The normal quantile to 4.5e-4, by Abramowitz and Stegun's 26.2.23.
double rough_normal_at(Tails tails) {
  const double t = std::sqrt(-2 * portable::log(std::min(tails.below, tails.above)));
  const double size = t - polynomial(t, 2.515517, 0.802853, 0.010328) / polynomial(t, 1, 1.432788, 0.189269, 0.001308);
  return tails.below < tails.above ? -size : size;
}

/// A guess at the quantile of (X / a) / (Y / b), for independent gammas with shapes a and b, of which b may be
/// infinite. Wilson and Hilferty take the cube root of X / a to be normal, with variance A = 1 / (9 a) and mean 1 - A.
/// With the same for Y, the ratio's cube root w solves Paulson's (1 - B) w - (1 - A) = z sqrt(A + B w^2). It is 0 if
/// none does.
double rough_ratio_at(Tails tails, double a, double b) {
  const double z = rough_normal_at(tails), variance_a = 1 / (9 * a), variance_b = 1 / (9 * b);
  const double mean_a = 1 - variance_a, mean_b = 1 - variance_b, leading = mean_b * mean_b - variance_b * z * z;
  const double w = (mean_a * mean_b + z * std::sqrt(variance_a * leading + variance_b * mean_a * mean_a)) / leading;
  return w > 0 ? w * w * w : 0;
}

/// The r > 0 that has these tails, by Halley's method on the log of the smaller tail as a function of log r. That is
/// concave for the gamma, and for the beta's odds. A step that leaves the bracket gives way to bisection, as does a
/// point whose tail underflows. It gives 0 or infinity for an r beyond the normal doubles.
template <class PointAt>
double search_tails(Tails wanted, double guess, const PointAt& point_at) {
  constexpr double least = std::numeric_limits<double>::min(), most = 1 / least;
  const bool lower = wanted.below < wanted.above;
  const double target = lower ? wanted.below : wanted.above;
  if (target == 0) return lower ? 0 : infinity;
  double low = least / 2, high = 2 * most, r = std::clamp(guess, least, most);
  // After 30 turns it only bisects, and 64 more close any bracket.
  for (int turn = 0; turn < 100; ++turn) {
    const TailPoint point = point_at(r);
    const double tail = lower ? point.tails.below : point.tails.above, ratio = tail / target;
    // The quotient differs from the log only in the third order, as the steps do from the answer.
    const double miss = std::abs(ratio - 1) < 0.01 ? 2 * (tail - target) / (tail + target) : portable::log(ratio);
    if (std::isnan(miss)) return miss;
    ((miss < 0) == lower ? low : high) = r;
    if (high == least) return 0;
    if (low == most) return infinity;
    // The miss has this first derivative, and its second is slope * (kernel_slope - slope).
    const double slope = (lower ? point.kernel : -point.kernel) / tail, newton = -miss / slope;
    const double bend = newton * (point.kernel_slope - slope) / 2, step = newton / (1 + std::clamp(bend, -0.5, 0.5));
    // What the step leaves is of the order of the cube of the miss.
    if (std::abs(miss) < 3e-6) return r + r * step * polynomial(step, 1, 1. / 2, 1. / 6);
    const double next = std::clamp(r * portable::exp(step), least, most);
    r = turn < 30 && next > low && next < high ? next : std::clamp(std::sqrt(low) * std::sqrt(high), least, most);
    if (r <= low || r >= high) break;
  }
  return r;
}

/// The search, from the parabola through the logs of a trail's points if there is one, and otherwise from guess().
template <class Guess, class PointAt>
double search_along(QuantileTrail* trail, Tails wanted, const Guess& guess, const PointAt& point_at) {
  if (trail == nullptr) return search_tails(wanted, guess(), point_at);
  const auto [first, second, third] = trail->points;
  const double growth = third / second, next = first * growth * growth * growth;
  const double found = search_tails(wanted, next > 0 && next < infinity ? next : guess(), point_at);
  *trail = {{second, third, found}};
  return found;
}

}  // namespace

double normal_at(Tails tails) {
  const double tail = std::min(tails.below, tails.above), sign = tails.below - tails.above;
  if (tail == 0) return std::copysign(infinity, sign);
  // A guess z >= 0, and by how much its tail is too large. Near 0, a power series and erf keep the relative error
  // small.
  double z = 0, excess = 0;
  if (tail < 0.25) {
    z = rough_normal_at({1, tail});
    excess = normal_tails(z).above - tail;
  } else {
    const double linear = 2.5066282746310007 * (0.5 - tail);
    z = linear * polynomial(linear * linear, 1, 1. / 6, 7. / 120);
    excess = (0.5 - tail) - portable::erf(z / std::numbers::sqrt2) / 2;
  }
  // The quantile's Taylor series about z, whose terms follow from dz/dP = 1 / density.
  const double d = excess / normal_density(z), z2 = z * z;
  const double change =
      d * polynomial(d, 1, z / 2, (1 + 2 * z2) / 6, z * (7 + 6 * z2) / 24, polynomial(z2, 7, 46, 24) / 120);
  return std::copysign(z + change, sign);
}

double GammaDistribution::quantile(Tails tails, QuantileTrail* trail) const {
  const auto guess = [&] {
    // The lower tail is under x^a / Gamma(a + 1), and near it for small x. Gamma(a) = (a / e)^a / peak.
    const double floor = a_ * portable::exp(portable::log(tails.below * a_ / peak_) / a_ - 1);
    return std::max(floor, a_ * rough_ratio_at(tails, a_, infinity));
  };
  return search_along(trail, tails, guess, [&](double x) { return point_at(x); });
}

// At odds r the lower tail is under r^a / (a B(a, b)), and the upper under r^-b / (b B(a, b)). Each is near its bound
// far out.
double BetaDistribution::guess_odds(Tails tails) const {
  const double log_beta = -a_ * portable::log1p(b_ / a_) - b_ * portable::log1p(a_ / b_) - portable::log(peak_);
  const double floor = portable::exp((portable::log(tails.below * a_) + log_beta) / a_);
  const double ceiling = portable::exp(-(portable::log(tails.above * b_) + log_beta) / b_);
  const double rough = a_ / b_ * rough_ratio_at(tails, a_, b_);
  if (rough > floor && rough < ceiling) return rough;
  return tails.below < tails.above ? floor : ceiling;
}

double BetaDistribution::quantile(Tails tails, QuantileTrail* trail) const {
  const double odds = search_along(
      trail, tails, [&] { return guess_odds(tails); }, [&](double r) { return point_at(r); });
  return odds < 1 ? odds / (1 + odds) : 1 - 1 / (1 + odds);
}

double StudentDistribution::quantile(Tails tails, QuantileTrail* trail) const {
  // Fisher's expansion in 1 / n, Abramowitz and Stegun's 26.7.5. It is exact to rounding for large n, and otherwise a
  // good guess unless z is far out.
  const double z = normal_at(tails), z2 = z * z;
  const double fisher =
      z * polynomial(1 / degrees_, 1, (z2 + 1) / 4, polynomial(z2, 3, 16, 5) / 96, polynomial(z2, -15, 17, 19, 3) / 384,
                     polynomial(z2, -945, -1920, 1482, 776, 79) / 92160);
  if (degrees_ > 250 * (z2 + 4)) return fisher;
  const double outside = 2 * std::min(tails.below, tails.above);
  const Tails of_size{1 - outside, outside};
  const auto guess = [&] { return z2 < 2 * degrees_ ? fisher * fisher / degrees_ : square_.guess_odds(of_size); };
  const double odds = search_along(trail, of_size, guess, [&](double r) { return square_.point_at(r); });
  return std::copysign(std::sqrt(degrees_) * std::sqrt(odds), z);
}

}  // namespace mc::detail
