#include "saddle_expansion.hpp"

#include <cmath>

namespace mc::detail {

SaddleExpansion::SaddleExpansion(double m, double p) : m_(m) {
  if (!(m >= least_m)) return;
  // The power series of v = u / h, of its square and of its inverse. The differential equation gives each term of the
  // square from earlier ones: (1 + n / 2) square[n] = (q - p) v[n - 1] - p q square[n - 2].
  const double q = 1 - p;
  std::array<double, terms + 1> v{1}, square{1}, inverse{1};
  for (int n = 1; n <= terms; ++n) {
    square[n] = ((q - p) * v[n - 1] - (n > 1 ? p * q * square[n - 2] : 0)) / (1 + 0.5 * n);
    v[n] = square[n] / 2;
    for (int i = 1; i < n; ++i) v[n] -= v[i] * v[n - i] / 2;
    for (int i = 1; i <= n; ++i) inverse[n] -= v[i] * inverse[n - i];
  }
  // The terms in h^(n + 1) of h / u = constant + h S - S' / m.
  for (int n = terms - 1; n >= 0; --n)
    coefficients_[n] = inverse[n + 1] + (n + 2 < terms ? (n + 2) * coefficients_[n + 2] / m : 0);
}

double SaddleExpansion::correction(double z) const {
  const double h = z / std::sqrt(m_);
  double sum = 0;
  for (int n = terms - 1; n >= 0; --n) sum = sum * h + coefficients_[n];
  return sum / m_;
}

}  // namespace mc::detail
