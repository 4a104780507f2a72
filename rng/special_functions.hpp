// Tails, densities and quantiles of the normal, gamma, beta and t distributions, for estimators and tables on the host.
//
// They use only arithmetic and math/portable.hpp, so they give the same bits everywhere. For shapes from 0.05, their
// relative errors are about 1e-13, or what a few roundings of the argument would cause if that is more. A NaN comes
// through.
#pragma once

#include "saddle_expansion.hpp"

namespace mc::detail {

/// The probabilities below and above a point. They add up to 1, but each keeps its own digits however small it is. A
/// quantile reads only the smaller.
struct Tails {
  double below, above;
};

/// log Gamma(x + 1), for x > 0. Near its zeros the error is absolute, about 3e-15.
double log_factorial(double x);

Tails normal_tails(double z);
/// The same as normal_tails(z).below to 3e-12 of that, and quicker.
double uniform_of_normal(double z);
double normal_density(double z);
/// The standard normal's quantile. It is infinite if a tail is 0.
double normal_at(Tails tails);

/// What a search for a quantile needs to know of a point r > 0.
struct TailPoint {
  Tails tails;
  /// The density of log r, and the derivative of its logarithm by log r.
  double kernel, kernel_slope;
};

/// Speeds up a table of quantiles at even steps of a normal. It holds the last three points that were found, the latest
/// last, from which the next search starts.
struct QuantileTrail {
  double points[3]{};
};

/// The density x^(a - 1) e^-x / Gamma(a), for a shape a > 0.
class GammaDistribution {
 public:
  explicit GammaDistribution(double shape);

  /// The regularised incomplete gamma functions P(a, x) and Q(a, x), for x >= 0.
  [[nodiscard]] Tails tails(double x) const { return point_at(x).tails; }
  /// For a finite x > 0.
  [[nodiscard]] double density(double x) const;
  /// It is 0 where it would be subnormal.
  [[nodiscard]] double quantile(Tails tails, QuantileTrail* trail = nullptr) const;

 private:
  [[nodiscard]] TailPoint point_at(double x) const;

  /// The shape, and the greatest density of log x.
  double a_, peak_;
  SaddleExpansion expansion_;
};

/// The density x^(a - 1) (1 - x)^(b - 1) / B(a, b), for shapes a, b > 0.
///
/// A point is best given by its odds x / (1 - x), which keep their digits at both ends. Fisher's F with m and n degrees
/// of freedom is n / m times the odds for shapes m / 2 and n / 2.
class BetaDistribution {
 public:
  BetaDistribution(double a, double b);

  /// The regularised incomplete beta function I_x(a, b) and its complement, for odds from 0 to infinity.
  [[nodiscard]] Tails tails_at_odds(double odds) const { return point_at(odds).tails; }
  /// For 0 < x < 1.
  [[nodiscard]] double density(double x) const;
  [[nodiscard]] double quantile(Tails tails, QuantileTrail* trail = nullptr) const;

 private:
  friend class StudentDistribution;

  /// x^a y^b / B(a, b), where y = 1 - x. It is the density of the log of the odds.
  [[nodiscard]] double kernel(double x, double y) const;
  [[nodiscard]] TailPoint point_at(double odds) const;
  [[nodiscard]] double guess_odds(Tails tails) const;

  /// The shapes, and the greatest value of the kernel.
  double a_, b_, peak_;
  SaddleExpansion expansion_;
};

/// Student's t with n > 0 degrees of freedom. t^2 / n is the odds of a beta with shapes 1 / 2 and n / 2.
class StudentDistribution {
 public:
  explicit StudentDistribution(double degrees) : degrees_(degrees), square_(0.5, degrees / 2) {}

  /// The probability of a size greater than that of t.
  [[nodiscard]] double beyond(double t) const { return square_.tails_at_odds(t * t / degrees_).above; }
  /// For |t| < 1e150.
  [[nodiscard]] double density(double t) const;
  /// It is infinite where t^2 / n would overflow.
  [[nodiscard]] double quantile(Tails tails, QuantileTrail* trail = nullptr) const;

 private:
  double degrees_;
  BetaDistribution square_;
};

}  // namespace mc::detail
