// The tails of a gamma or a beta with large shapes near its mean, where series and continued fractions take a number of
// terms that grows with the shapes. This is Temme's uniform asymptotic expansion.
//
// For a beta let p = a / (a + b), q = 1 - p, m = a q and x = p + p q u. A gamma is the limit p = 0, with x = a (1 + u).
// Define h, with the sign of u, so that the kernel is its peak times exp(-m h^2 / 2). Then
//   u du/dh = h (1 + q u) (1 - p u),
// and h has a density in proportion to exp(-m h^2 / 2) h / u. Write h / u = constant + h S - S' / m, for a power series
// S(h). Integration then gives
//   P(above) = P(a standard normal is above h sqrt(m)) + kernel S(h) / m.
#pragma once

#include <array>

namespace mc::detail {

class SaddleExpansion {
 public:
  SaddleExpansion(double m, double p);

  /// Whether it is good to rounding where m h^2 / 2 is this. The series' radius is at least 3.5, and it serves up to
  /// |h| = 0.6.
  [[nodiscard]] bool serves(double deviance) const { return m_ >= least_m && deviance < 0.18 * m_; }
  /// S(h) / m, where h sqrt(m) = z.
  [[nodiscard]] double correction(double z) const;

 private:
  static constexpr double least_m = 30;
  static constexpr int terms = 20;

  double m_;
  /// Those of S, the constant term first.
  std::array<double, terms> coefficients_{};
};

}  // namespace mc::detail
