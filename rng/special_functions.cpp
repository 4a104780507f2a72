// Tails and densities. The quantiles are in special_quantiles.cpp.
//
// A power such as x^a e^-x / Gamma(a) is taken as its peak times exp(-deviance), as Loader does for the binomial.
// Neither part then has large terms that cancel.
#include "special_functions.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "math/portable.hpp"
#include "probabilities.hpp"

namespace mc::detail {
namespace {

constexpr double root_two_pi = 2.5066282746310007;

/// log Gamma(a + 1) less Stirling's log(sqrt(2 pi a) (a / e)^a), for any a > 0. From 10 on it is the series of
/// Abramowitz and Stegun's 6.1.41, and Gamma(a + 1) = a Gamma(a) leads there. Unlike stirling_error, it takes an a that
/// is not whole, and is good to 3e-15.
double stirling_remainder(double a) {
  if (!(a < 10)) {
    return polynomial(1 / (a * a), 1. / 12, -1. / 360, 1. / 1260, -1. / 1680, 1. / 1188, -691. / 360360, 1. / 156) / a;
  }
  const int steps = 10 - static_cast<int>(a);
  const double raised = a + steps;
  double product = 1;
  for (int i = 1; i < steps; ++i) product *= raised / (a + i);
  return stirling_remainder(raised) + ((a + 0.5) * portable::log(raised / a) + (portable::log(product) - steps));
}

/// excess - a log(x / a), where excess = x - a. The caller gives both, since either may have lost the other's digits.
double half_deviance(double a, double x, double excess) {
  const double v = excess / (a + x), square = v * v;
  if (!(square < 1. / 9)) return excess - a * portable::log(std::min(x / a, 1e308));
  // log(x / a) = 2 (v + v^3 / 3 + v^5 / 5 + ...), and excess - 2 a v = excess v.
  double sum = 0, power = square;
  for (int odd = 3; power > 1e-17 * square; odd += 2) {
    sum += power / odd;
    power *= square;
  }
  return v * (excess - 2 * a * sum);
}

/// For a beta, the log of the kernel's peak over its value at x = 1 - y.
double beta_deviance(double a, double b, double x, double y) {
  const double shortfall = a * y - b * x;
  return half_deviance(a, (a + b) * x, -shortfall) + half_deviance(b, (a + b) * y, shortfall);
}

/// I_x(a, b) over x^a y^b / B(a, b), for x = 1 - y up to (a + 1) / (a + b + 2). It is the even part of Abramowitz and
/// Stegun's continued fraction 26.5.8, in DiDonato and Morris's form, where nothing cancels if x is near 1. Lentz's
/// method evaluates it, in under 200 terms wherever the saddle expansion does not serve.
double scaled_beta_tail(double a, double b, double x, double y) {
  const double offset = a * y - b * x + 1;
  double fraction = a / (a + 1) * offset, upper = fraction, lower = 0, change = 0;
  for (int term = 1; std::abs(change - 1) > 3e-16 && term < 1000; ++term) {
    const double n = term, scaled = x / (a + (2 * n - 1)), shared = n * (b - n) * scaled;
    const double numerator = (a + (n - 1)) * scaled * (a + b + (n - 1)) * shared;
    const double denominator = n + shared + (a + n) / (a + (2 * n + 1)) * (offset + n * (1 + y));
    lower = 1 / (denominator + numerator * lower);
    upper = denominator + numerator / upper;
    change = upper * lower;
    fraction *= change;
  }
  return 1 / fraction;
}

Tails from_one_tail(double tail, bool is_below) { return is_below ? Tails{tail, 1 - tail} : Tails{1 - tail, tail}; }

Tails expanded_tails(const SaddleExpansion& expansion, double deviance, double kernel, bool below_mean) {
  const double side = below_mean ? -1 : 1, root = std::sqrt(deviance);
  const double correction = kernel * expansion.correction(side * std::numbers::sqrt2 * root);
  // Subnormal terms could round to a sum below 0.
  return from_one_tail(std::max(portable::erfc(root) / 2 + side * correction, 0.0), below_mean);
}

}  // namespace

double log_factorial(double x) {
  return stirling_remainder(x) + portable::log(root_two_pi * std::sqrt(x)) + x * (portable::log(x) - 1);
}

Tails normal_tails(double z) {
  return from_one_tail(portable::erfc(std::abs(z) * (std::numbers::sqrt2 / 2)) / 2, z < 0);
}

double uniform_of_normal(double z) { return z > 0 ? 1 - normal_tail(z) : normal_tail(-z); }

double normal_density(double z) { return portable::exp(-z * z / 2) * 0.3989422804014327; }

GammaDistribution::GammaDistribution(double shape)
    : a_(shape),
      peak_(std::sqrt(shape) / root_two_pi * portable::exp(-stirling_remainder(shape))),
      expansion_(shape, 0) {}

double GammaDistribution::density(double x) const { return peak_ * portable::exp(-half_deviance(a_, x, x - a_)) / x; }

TailPoint GammaDistribution::point_at(double x) const {
  if (x == infinity) return {{1, 0}, 0, -infinity};
  const double deviance = half_deviance(a_, x, x - a_), kernel = peak_ * portable::exp(-deviance);
  if (expansion_.serves(deviance)) return {expanded_tails(expansion_, deviance, kernel, x < a_), kernel, a_ - x};
  return {from_one_tail(kernel > 0 ? kernel * scaled_gamma_tail(a_, x) : kernel, x < a_ + 1), kernel, a_ - x};
}

BetaDistribution::BetaDistribution(double a, double b)
    : a_(a),
      b_(b),
      peak_(std::sqrt(a * b / (a + b)) / root_two_pi *
            portable::exp(stirling_remainder(a + b) - stirling_remainder(a) - stirling_remainder(b))),
      expansion_(a * b / (a + b), a / (a + b)) {}

double BetaDistribution::kernel(double x, double y) const {
  return peak_ * portable::exp(-beta_deviance(a_, b_, x, y));
}

double BetaDistribution::density(double x) const { return kernel(x, 1 - x) / (x * (1 - x)); }

TailPoint BetaDistribution::point_at(double odds) const {
  if (odds == infinity) return {{1, 0}, 0, -b_};
  const double x = odds / (1 + odds), y = 1 / (1 + odds), slope = a_ * y - b_ * x;
  const double deviance = beta_deviance(a_, b_, x, y), height = peak_ * portable::exp(-deviance);
  if (expansion_.serves(deviance)) return {expanded_tails(expansion_, deviance, height, slope > 0), height, slope};
  const bool below = odds * (b_ + 1) < a_ + 1;
  const double scaled = below ? scaled_beta_tail(a_, b_, x, y) : scaled_beta_tail(b_, a_, y, x);
  return {from_one_tail(height * scaled, below), height, slope};
}

double StudentDistribution::density(double t) const {
  // Within 1e-9 of 0 it is level to rounding.
  const double size = std::max(std::abs(t), 1e-9), total = degrees_ + size * size;
  return square_.kernel(size * size / total, degrees_ / total) / size;
}

}  // namespace mc::detail
